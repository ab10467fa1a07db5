"""Reading what users store their texts in: lines, JSON, CSV, Parquet and data frames.

`reader.read_records` yields whole records with their places, and `texts` the text in them.
"""
