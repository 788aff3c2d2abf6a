"""Measures of information and inequality: numpy in, dataclasses out."""
