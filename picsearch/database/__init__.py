"""Connecting through any driver, installing, upgrading and backing up."""
