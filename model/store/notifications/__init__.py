"""Stores notification rules, finds what they have to tell, and queues it in the outbox."""
