"""What migrations need beyond Alembic's operations: guard triggers and compression."""

from alembic import op


def create_guard_function(prefix: str) -> None:
    op.execute(f"""
        CREATE FUNCTION {prefix}_guard() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            IF TG_OP = 'DELETE' AND TG_ARGV[0] = 'purgeable' THEN
                IF EXISTS (SELECT FROM {prefix}_purges WHERE entry_id = OLD.entry_id) THEN
                    RETURN OLD;
                END IF;
            END IF;
            RAISE restrict_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
        END $$
    """)


def guard(prefix: str, table: str, *, purgeable: bool = False) -> None:
    """Refuse to change or delete the table's rows, but for deleting a purged entry's."""
    on, run = f"ON {prefix}_{table}", f"EXECUTE FUNCTION {prefix}_guard"
    mode = "'purgeable'" if purgeable else ""
    op.execute(f"CREATE TRIGGER guard BEFORE UPDATE OR DELETE {on} FOR EACH ROW {run}({mode})")
    op.execute(f"CREATE TRIGGER guard_truncate BEFORE TRUNCATE {on} {run}()")


def compress_quickly(table: str, *columns: str) -> None:
    """Use LZ4 where PostgreSQL was built with it: its default compression is far slower."""
    changes = ", ".join(f"ALTER {column} SET COMPRESSION lz4" for column in columns)
    op.execute(f"""
        DO $$ BEGIN
            ALTER TABLE {table} {changes};
        EXCEPTION WHEN feature_not_supported THEN NULL;
        END $$
    """)
