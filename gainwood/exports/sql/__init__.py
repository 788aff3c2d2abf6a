"""A tree as one SQL expression, which gives a prediction's answer or an error.

`expression` is the model's arithmetic. It takes each column's clean value from `columns`, which reads the table as it
was sent, or else from `prepared`. Only `dialects` and `searches` know how the databases differ.
"""

from gainwood.exports.sql.dialects import DialectName
from gainwood.exports.sql.expression import SqlOptions, SqlOutput, to_sql

__all__ = ["DialectName", "SqlOptions", "SqlOutput", "to_sql"]
