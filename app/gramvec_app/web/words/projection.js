// Flattening unit vectors onto a plane, so that distances there follow cosine distances.

const ROUNDS = 80;

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const dot = (a, b) => a.reduce((total, value, index) => total + value * b[index], 0);

/** One [x, y] from 0 to 1 for each vector. The same vectors always give the same picture. */
export function project(vectors) {
  const distances = vectors.map((a) => vectors.map((b) => Math.max(1 - dot(a, b), 0)));
  let points = principalPlane(vectors);
  for (let round = 0; round < ROUNDS; round++) points = reduceStress(points, distances);
  const [xs, ys] = [0, 1].map((axis) => stretch(points.map((point) => point[axis])));
  return xs.map((x, index) => [x, ys[index]]);
}

/** The first two principal components, by power iteration on the Gram matrix. */
function principalPlane(vectors) {
  const mean = vectors[0].map((_, at) => sum(vectors.map((vector) => vector[at])) / vectors.length);
  const centred = vectors.map((vector) => vector.map((value, at) => value - mean[at]));
  const gram = centred.map((a) => centred.map((b) => dot(a, b)));
  const xs = dominantAxis(gram);
  const variance = dot(
    xs,
    gram.map((row) => dot(row, xs)),
  );
  const ys = dominantAxis(
    gram.map((row, i) => row.map((cell, j) => cell - variance * xs[i] * xs[j])),
  );
  return xs.map((x, index) => [x, ys[index]]);
}

function dominantAxis(matrix) {
  let axis = matrix.map((_, index) => Math.cos(index));
  for (let round = 0; round < ROUNDS; round++) {
    const product = matrix.map((row) => dot(row, axis));
    const length = Math.hypot(...product) || 1;
    axis = product.map((value) => value / length);
  }
  return axis;
}

/** One step of SMACOF: each point moves to the mean of where the others would have it. */
function reduceStress(points, distances) {
  return points.map(([x, y], i) => {
    const pushes = points.map(([otherX, otherY], j) => {
      const ratio = distances[i][j] / (Math.hypot(x - otherX, y - otherY) || Infinity);
      return [ratio * (x - otherX), ratio * (y - otherY)];
    });
    return [0, 1].map((axis) => sum(pushes.map((push) => push[axis])) / points.length);
  });
}

function stretch(values) {
  const least = Math.min(...values);
  const range = Math.max(...values) - least;
  return values.map((value) => (range > 1e-9 ? (value - least) / range : 0.5));
}
