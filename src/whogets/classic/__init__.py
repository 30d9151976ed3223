"""The three classic text formats: parse, call, print. Nothing here loads polars."""
