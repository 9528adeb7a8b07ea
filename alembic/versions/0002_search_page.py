"""What a whole search page needs. Each topic has a file in the folder 0002."""

from pathlib import Path

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for topic in sorted(Path(__file__).with_name(revision).glob("*.sql")):
        op.execute(topic.read_text(encoding="utf-8").replace(":", r"\:"))  # or SQLAlchemy would see parameters
