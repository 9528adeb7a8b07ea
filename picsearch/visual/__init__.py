"""Pixels and vectors in, arrays out, no database."""
