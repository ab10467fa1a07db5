"""A few records to search."""

import dataclasses

RECORDS = [
    {"sku": "V-1", "title": "Student violin with bow", "aisle": "music", "year": 2020},
    {"sku": "V-2", "title": "Concert violin KX-400", "aisle": "music", "year": 2024},
    {"sku": "G-1", "title": "Spanish guitar", "aisle": "music", "year": 2024, "used": True},
    {"sku": "B-1", "title": "Bread and butter knife", "aisle": "food", "year": 2020},
    {"sku": "S-1", "title": "京都の寿司 sushi set", "aisle": "food", "tags": ["gift", "a=b"]},
    {"sku": "A-1", "title": "Violin-shaped anchor\x1b[2J", "aisle": "sea", "year": None},
]


def as_json(hits):
    return [dataclasses.asdict(hit) for hit in hits]
