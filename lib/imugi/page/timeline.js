// The recording. Each step holds only what has changed, so a moment is rebuilt by replaying from the start.

const NO_OBJECT = 0;
const NOT_DRAWN = -1;

class Timeline {
  constructor(trace) {
    this.pictures = trace.pictures.map(([type, text, links, omitted, mark]) => ({type, text, links, omitted, mark}));
    const rowsByOffset = trace.codes.map(code => new Map(code.rows.map((row, index) => [row.offset, index])));
    this.steps = trace.steps.map(fields => {
      const [number, offset, startsLine, depth, frames, stack, changed, hidden, born, died, output, raised] = fields;
      const code = trace.codes[number];
      const rowIndex = rowsByOffset[number]?.get(offset);
      return {code, rowIndex, row: code?.rows[rowIndex], startsLine, depth, stack, changed, hidden, born, died, output,
              raised, frames: frames.map(index => this.pictures[index])};
    });
    this.last = this.steps.length - 1;
  }

  // Stepping by lines stops at each new line, and on both sides of a return.
  isStop(index) {
    if (index <= 0 || index >= this.last) return true;
    const step = this.steps[index];
    return step.startsLine || step.depth !== this.steps[index - 1].depth ||
        (step.depth > 0 && ["RETURN_VALUE", "YIELD_VALUE"].includes(step.row.name));
  }

  stopFrom(index, direction) {
    do index += direction; while (!this.isStop(index));
    return index;
  }

  // The state at step `index`, and all that has happened since step `since`.
  moment(index, since) {
    const objects = new Map();  // Serial number to picture and reference count, for those on show.
    const pictures = new Map();  // The last picture of every object so far.
    let before = new Map();
    let output = "";
    for (let i = 0; i <= index; ++i) {
      const step = this.steps[i];
      for (const serial of step.hidden) objects.delete(serial);
      for (const [serial, picture, refcount] of step.changed) {
        objects.set(serial, {picture: this.pictures[picture], refcount});
        pictures.set(serial, this.pictures[picture]);
      }
      output += step.output;
      if (i === since) before = new Map(objects);
    }
    const recent = this.steps.slice(since + 1, index + 1);
    return {
      step: this.steps[index], previous: this.steps[index - 1], earlier: this.steps[since], objects, before, pictures,
      output, born: new Set(recent.flatMap(step => step.born)), died: new Set(recent.flatMap(step => step.died)),
      raised: recent.findLast(step => step.raised)?.raised,
    };
  }
}
