// Placing labels so that none covers another.

const GAP = 4;
const STEP = 4;
const DIRECTIONS = 24;
const FARTHEST_MOVE = 160;

/**
 * Each box {x, y, width, height}, given by its centre, takes the nearest free place in the frame.
 * Earlier boxes choose first. One that finds no place close enough becomes null.
 */
export function placeLabels(boxes, frame) {
  const placed = [];
  for (const box of boxes) placed.push(nearestFree(box, placed.filter(Boolean), frame));
  return placed;
}

function nearestFree(box, taken, frame) {
  for (let radius = 0; radius <= FARTHEST_MOVE; radius += STEP) {
    for (let direction = 0; direction < DIRECTIONS; direction++) {
      const angle = (2 * Math.PI * direction) / DIRECTIONS;
      const moved = {
        ...box,
        x: within(box.x + radius * Math.sin(angle), box.width, frame.width),
        y: within(box.y + radius * Math.cos(angle), box.height, frame.height),
      };
      if (!taken.some((other) => overlap(moved, other))) return moved;
    }
  }
  return null;
}

function within(centre, size, room) {
  const margin = size / 2 + GAP;
  return Math.min(Math.max(centre, margin), room - margin);
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 + GAP &&
  Math.abs(a.y - b.y) < (a.height + b.height) / 2 + GAP;
