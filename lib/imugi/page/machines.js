// The two machines at one step: their instructions for the current line, the value stack and the registers.

function instructionCell(className, name, operands, ...extras) {
  return element("td", className, element("b", "", name), " ", operands, ...extras);
}

// The register instruction that does a row's work: its own, the one it was joined to, or the next, which reads the
// value in place.
function rowThatWorks(rows, index) {
  const direction = rows[index].joined ? -1 : 1;
  while (rows[index + direction] && rows[index].registers.length === 0) index += direction;
  return index;
}

function gilMark() {
  const mark = element("span", "tag gil", "GIL");
  mark.title = "The GIL can change hands here.";
  return mark;
}

function drawInstructions(panel, step) {
  if (!step.row) return panel.replaceChildren(element("p", "empty", "Nothing is left to run."));
  const {rows} = step.code;
  let [first, last] = [step.rowIndex, step.rowIndex];
  while (rows[first - 1]?.line === step.row.line) --first;
  while (rows[last + 1]?.line === step.row.line) ++last;
  const working = rowThatWorks(rows, step.rowIndex);

  const body = element("tbody", "");
  let registerCount = 0;
  for (let index = first; index <= last; ++index) {
    const row = rows[index];
    const state = at => index === at ? "next" : index < at ? "done" : "";
    const stackCell = instructionCell(state(step.rowIndex), row.name, row.operand);
    if (row.registers.length === 0) body.append(element("tr", "", stackCell, element("td", "")));
    row.registers.forEach(([target, name, operands, yieldsGil], place) => {
      const cell = instructionCell(state(working), `${target} ${name}`.trim(), operands, yieldsGil && gilMark());
      body.append(element("tr", "", place === 0 ? stackCell : element("td", ""), cell));
    });
    registerCount += row.registers.length;
  }
  const heading = (title, count) => element("th", "", title, element("span", "", ` ${count}`));
  const head = element("tr", "", heading("Stack machine", last - first + 1),
                       heading("Register machine", registerCount));
  panel.replaceChildren(element("table", "", element("thead", "", head), body));
  reveal(panel, body.querySelector("td.next:first-child"), 48);
}

function cell(name, serial, moment, absent = "") {
  const picture = moment.pictures.get(serial);
  const made = element("div", picture ? "cell" : "cell vacant", element("span", "name", name),
                       picture ? label(serial, picture) : element("span", "label", absent));
  if (picture) made.dataset.target = serial;
  return made;
}

function drawStack(panel, moment) {
  const cells = moment.step.stack.map((serial, place) => cell(String(place), serial, moment, "NULL"));
  panel.replaceChildren(...(cells.length > 0 ? cells.reverse() : [element("p", "empty", "empty")]));
}

// A traced program keeps every value on the stack. Temporary n has the value at place n, except where the register
// machine is a move ahead or behind.
function valuesOfTemporaries({step, previous}) {
  const {name, operand, registers} = step.row;
  if (registers.some(instruction => instruction[1] === "GetSlice")) return previous.stack;  // It builds no slice.
  const values = [...step.stack];
  if (name === "SWAP" && registers.length === 0) {  // The result went straight to its place after the swap.
    const [top, other] = [values.length - 1, values.length - Number(operand)];
    [values[top], values[other]] = [values[other], values[top]];
  }
  return values;
}

function drawRegisters(panel, moment) {
  const {code, row, frames} = moment.step;
  if (!row) return panel.replaceChildren(element("p", "empty", "none"));
  const bound = new Map(frames.at(-1).links);
  const values = valuesOfTemporaries(moment);
  const temporaries = code.temporaries.map(index => row.held.includes(index)
      ? cell(`t${index}`, values[index], moment, "NULL") : cell(`t${index}`, NO_OBJECT, moment, "free"));
  const cells = [...code.variables.map(name => cell(name, bound.get(name), moment, "unbound")), ...temporaries];
  panel.replaceChildren(...(cells.length > 0 ? cells : [element("p", "empty", "none")]));
}
