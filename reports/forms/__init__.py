"""The output formats of a report page: terminal, HTML, Markdown, CSV and Parquet."""
