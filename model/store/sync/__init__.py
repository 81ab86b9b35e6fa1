"""Stores deliveries, the queue of reads, rate limits and the record of runs."""
