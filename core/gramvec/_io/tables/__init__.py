"""Tables in and out: CSV, JSON, Parquet and data frames."""
