"""What migrations need beyond Alembic's operations: triggers and compression."""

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


def keep_counts(prefix: str, table: str, *facets: str) -> None:
    """Count the table's rows by up to two of its columns, and have triggers keep that current."""
    function, on = f"{prefix}_count_{table}", f"ON {prefix}_{table}"

    def key(row: str) -> str:
        return ", ".join(
            [f"'{table}'", *(f"{row}.{name}::text" for name in facets), "''", "''"][:3]
        )

    def note(rows: str, sign: str) -> str:
        return (
            f"INSERT INTO {prefix}_changes SELECT {key(rows)}, {sign}count(*) "
            f"FROM {rows} GROUP BY 1, 2, 3"
        )

    op.execute(f"""
        CREATE FUNCTION {function}() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            CASE TG_OP
            WHEN 'INSERT' THEN {note("added", "")};
            WHEN 'DELETE' THEN {note("removed", "-")};
            ELSE INSERT INTO {prefix}_changes VALUES ({key("OLD")}, -1), ({key("NEW")}, 1);
            END CASE;
            RETURN NULL;
        END $$
    """)
    events = {
        "added": f"INSERT {on} REFERENCING NEW TABLE AS added",
        "removed": f"DELETE {on} REFERENCING OLD TABLE AS removed",
    }
    if facets:
        differs = " OR ".join(f"OLD.{name} <> NEW.{name}" for name in facets)
        events["moved"] = f"UPDATE {on} FOR EACH ROW WHEN ({differs})"
    for name, event in events.items():
        op.execute(f"CREATE TRIGGER count_{name} AFTER {event} EXECUTE FUNCTION {function}()")
    op.execute(note(f"{prefix}_{table}", ""))
