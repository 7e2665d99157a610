// Divides a rectangle by weights into pieces that are nearly square (Bruls, Huizing and van Wijk, 2000).

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @param {number[]} weights Positive, and the largest first.
 * @param {Box} whole
 * @returns {Box[]} One for each weight.
 */
export function squarify(weights, whole) {
  const scale = (whole.width * whole.height) / weights.reduce((total, weight) => total + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const free = { ...whole };
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    // A strip along the shorter side takes pieces for as long as that makes its worst piece more square.
    const isColumn = free.width >= free.height;
    const side = isColumn ? free.height : free.width;
    const first = boxes.length;
    /** @type {(total: number, last: number) => number} */
    const worstRatio = (total, last) =>
      Math.max((side * side * areas[first]) / total ** 2, total ** 2 / (side * side * areas[last]));
    let [end, total] = [first + 1, areas[first]];
    while (end < areas.length && worstRatio(total + areas[end], end) <= worstRatio(total, end - 1))
      total += areas[end++];

    const depth = total / side;
    let along = 0;
    for (const area of areas.slice(first, end)) {
      boxes.push(
        isColumn
          ? { x: free.x, y: free.y + along, width: depth, height: area / depth }
          : { x: free.x + along, y: free.y, width: area / depth, height: depth },
      );
      along += area / depth;
    }
    Object.assign(
      free,
      isColumn ? { x: free.x + depth, width: free.width - depth } : { y: free.y + depth, height: free.height - depth },
    );
  }
  return boxes;
}
