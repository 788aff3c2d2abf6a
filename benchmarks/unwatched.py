"""The `gainwood` command, with predictions that neither look for odd cells nor count their rows."""

from unittest.mock import patch

from app.cli import main

if __name__ == "__main__":
    with (
        patch("app.handlers.plain_rows._RowReader.is_ordinary", lambda *_: True),
        patch("app.api.metrics.PredictedRows.add", lambda *_: None),
    ):
        main()
