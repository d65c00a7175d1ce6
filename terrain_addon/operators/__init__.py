"""Operators: each reads its properties, calls one function and reports."""
