"""A few records to search."""

import dataclasses
import json

RECORDS = [
    {"sku": "V-1", "title": "Student violin with bow", "aisle": "music", "year": 2020},
    {"sku": "V-2", "title": "Concert violin KX-400", "aisle": "music", "year": 2024},
    {"sku": "G-1", "title": "Spanish guitar", "aisle": "music", "year": 2024, "used": True},
    {"sku": "B-1", "title": "Bread and butter knife", "aisle": "food", "year": 2020},
    {"sku": "S-1", "title": "京都の寿司 sushi set", "aisle": "food", "tags": ["gift", "a=b"]},
    {"sku": "A-1", "title": "Violin-shaped anchor\x1b[2J", "aisle": "sea", "year": None},
]


def as_json(hits):
    return json.loads(json.dumps([dataclasses.asdict(hit) for hit in hits]))


def reply_of(hits):
    """What the service answers for one query."""
    return {"hits": as_json(hits), "corrected": hits.corrected, "meaning": hits.meaning}
