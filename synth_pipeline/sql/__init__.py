"""The SQL files beside this one, and how they are run."""

from importlib.resources import files

import pyarrow as pa
from jinja2 import Template

from synth_pipeline.database import Connection


def run_sql(connection: Connection, name: str, k: int = 2, **tables: pa.Table) -> pa.Table:
    """Run `name`.sql over these tables. It sees codes under fixed names, never a user's text."""
    query = Template(files(__name__).joinpath(f"{name}.sql").read_text("utf-8")).render(k=k)
    for table_name, table in tables.items():
        connection.register(table_name, table)
    return connection.sql(query).to_arrow_table()
