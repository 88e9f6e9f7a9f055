"""The forms that a page takes: terminal, HTML, Markdown, CSV and Parquet."""
