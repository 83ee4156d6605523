"""Runs the benchmarks, and turns their results into tables and plots."""
