"""What the role that Masthead runs as must be allowed."""

from stores.database import Connection
from stores.tables import Tables

_LACKING = """
    SELECT needed || ' on ' || relname
    FROM pg_class, unnest(
        CASE relkind WHEN 'S' THEN ARRAY['USAGE', 'UPDATE']
        ELSE ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE'] END
    ) AS needed
    WHERE relkind IN ('r', 'S') AND relname = ANY($1::text[]) AND pg_table_is_visible(oid)
        AND NOT CASE relkind WHEN 'S' THEN has_sequence_privilege(oid, needed)
        ELSE has_table_privilege(oid, needed) END
    ORDER BY relname
"""


async def lacking(conn: Connection, tables: Tables) -> list[str]:
    declared = tables.metadata.tables.values()
    serials = [f"{t.name}_{c.name}_seq" for t in declared for c in t.c if c.identity]
    names = [*(table.name for table in declared), *serials, tables.name("versions")]
    return [row[0] for row in await conn.fetch(_LACKING, names)]
