// Names and objects. Frames stand in the first column, and each object in the column after the nearest thing that
// points to it, so no arrow that goes forwards has to cross a box.

const MARGIN = 12;
const BOX_GAP = 8;
const FRAME_GAP = 12;
const SMALLEST_SCALE = 0.72;

function linkRows(picture, unnamed) {
  const rows = picture.links.map(([name, target]) => {
    const row = element("div", "link", element("span", name ? "name" : "name unnamed", name || unnamed),
                        target === NOT_DRAWN ? element("span", "unnamed", "not drawn") : element("i", "dot"));
    row.dataset.target = target;
    row.title = target === NOT_DRAWN ? "" : `${name || unnamed} refers to #${target}`;
    return row;
  });
  return picture.omitted ? [...rows, element("div", "more", `${picture.omitted} more`)] : rows;
}

function frameBox(picture, isCurrent) {
  const title = {globals: "Global names", call: `${picture.text}()`, body: picture.text}[picture.type];
  return element("div", isCurrent ? "box frame current" : "box frame", element("div", "head", title),
                 ...linkRows(picture, "on the stack"));
}

// The whole runtime shares cached objects, so of their counts only the changes say anything about the program.
function countBadge(refcount, earlier = refcount, isShared) {
  const change = refcount - earlier;
  const badge = element("span", "count", isShared && refcount > 99 ? "many" : element("b", "", String(refcount)),
                        refcount === 1 ? " ref" : " refs", change > 0 && element("span", "up", ` +${change}`),
                        change < 0 && element("span", "down", ` −${-change}`));
  badge.title = `The reference count is ${refcount}.`;
  return badge;
}

function objectBox(serial, moment) {
  const picture = moment.pictures.get(serial);
  const refcount = moment.objects.get(serial)?.refcount ?? 0;
  const fate = refcount === 0 ? "died" : moment.born.has(serial) ? "born" : "";
  const mark = fate === "died" ? "" : picture.mark;
  const count = countBadge(refcount, moment.before.get(serial)?.refcount, mark === "cached" || mark === "singleton");
  const caption = label(serial, {type: picture.text && picture.type});
  const head = element("div", "head", element("div", "", caption, mark && tag(mark), fate && tag(fate)),
                       element("div", "", element("span", "value", picture.text || picture.type), count));
  const box = element("div", `box object ${mark} ${fate}`, head, ...(fate === "died" ? [] : linkRows(picture, "")));
  box.dataset.serial = serial;
  return box;
}

// Each object's column, in the order of meeting. Those that no name leads to come last.
function findColumns(frames, objects) {
  const columns = new Map();
  const spread = serials => {
    for (let column = 1; serials.length > 0; ++column) {
      const fresh = [...new Set(serials)].filter(serial => objects.has(serial) && !columns.has(serial));
      for (const serial of fresh) columns.set(serial, column);
      serials = fresh.flatMap(serial => objects.get(serial).picture.links.map(link => link[1]));
    }
  };
  spread(frames.flatMap(frame => frame.links.map(link => link[1])));
  const rest = [...objects.keys()].sort((a, b) => a - b);
  for (const serial of [...rest.filter(one => objects.get(one).picture.mark === "garbage"), ...rest]) spread([serial]);
  return columns;
}

function measure(box) {
  const links = [...box.querySelectorAll(".link:has(.dot)")].map(
      row => ({row, target: Number(row.dataset.target), y: row.offsetTop + row.offsetHeight / 2 + 1.5}));
  return {box, links, width: box.offsetWidth, height: box.offsetHeight, entry: box.firstChild.offsetHeight / 2 + 1};
}

// Puts each box level with the first arrow to it, or as soon after that as there is room.
function place(columns, columnGap) {
  const wanted = new Map();
  let x = MARGIN;
  let bottom = 0;
  columns.forEach((column, index) => {
    const widest = Math.max(...column.map(item => item.width));
    let y = MARGIN;
    for (const item of column) {
      item.x = x;
      item.y = Math.max(y, (wanted.get(Number(item.box.dataset.serial)) ?? 0) - item.entry);
      if (item.links.length > 0 || index === 0) item.width = widest;  // Its arrows then start clear of other boxes.
      Object.assign(item.box.style, {left: `${x}px`, top: `${item.y}px`, minWidth: `${item.width}px`});
      for (const link of item.links) wanted.set(link.target, wanted.get(link.target) ?? item.y + link.y);
      y = item.y + item.height + (index === 0 ? FRAME_GAP : BOX_GAP);
    }
    bottom = Math.max(bottom, y);
    x += widest + columnGap;
  });
  return {width: x - columnGap + 3 * MARGIN, height: bottom};
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// An arrow that goes back ends at its target's right side. To reach an earlier column it goes round its own box.
function arrow(from, link, to) {
  const [x1, y1, y2] = [from.x + from.width, from.y + link.y, to.y + to.entry];
  const isForward = to.x > from.x;
  const tip = isForward ? to.x : to.x + to.width;
  const x2 = isForward ? tip - 7 : tip + 7;
  const middle = (x1 + x2) / 2;
  const bulge = Math.max(x1, x2) + Math.min(14 + Math.abs(y2 - y1) / 5, 40);
  const under = from.y + from.height + BOX_GAP / 2;
  const curve = isForward ? `C${middle},${y1} ${middle},${y2} ${x2},${y2}`
      : to.x === from.x ? `C${bulge},${y1} ${bulge},${y2} ${x2},${y2}`
      : `C${x1 + 14},${y1} ${x1 + 14},${under} ${x1},${under} H${from.x} ` +
        `C${from.x - 24},${under} ${Math.max(x2 + 20, Math.min(from.x - 24, x2 + 60))},${y2} ${x2},${y2}`;
  return svg("g", {class: "arrow", "data-target": link.target}, svg("path", {d: `M${x1},${y1} ${curve}`}),
             svg("polygon", {points: `${tip},${y2} ${x2},${y2 - 4} ${x2},${y2 + 4}`}));
}

// Marks each link that was absent, or led elsewhere, in the earlier picture of the same box.
function markChangedLinks(box, picture, earlier) {
  box.querySelectorAll(".link").forEach((row, index) => {
    const [name, target] = picture.links[index];
    row.classList.toggle("changed", !earlier?.links.some(link => link[0] === name && link[1] === target));
  });
}

function makeBoxes(moment) {
  const {step, earlier, objects, before} = moment;
  const frames = step.frames.map((picture, index) => {
    const box = frameBox(picture, index === step.frames.length - 1);
    // Deep in a recursion only the innermost calls are drawn, so frames are matched by their depth.
    const match = index === 0 ? 0 : index + (step.depth - step.frames.length) - (earlier.depth - earlier.frames.length);
    markChangedLinks(box, picture, earlier.frames[match]);
    return box;
  });
  const skipped = step.depth - (step.frames.length - 1);
  if (skipped > 0) frames.splice(1, 0, element("div", "box frame", element("div", "more", `${skipped} more calls`)));

  const columns = [frames];
  for (const [serial, column] of findColumns(step.frames, objects)) {
    const box = objectBox(serial, moment);
    if (before.has(serial)) markChangedLinks(box, objects.get(serial).picture, before.get(serial).picture);
    (columns[column] ??= []).push(box);
  }
  for (const [serial, column] of findColumns(earlier.frames, before)) {
    if (moment.died.has(serial)) (columns[column] ??= []).push(objectBox(serial, moment));
  }
  return columns.filter(column => column);
}

function drawDiagram(panel, moment) {
  const boxes = makeBoxes(moment);
  const canvas = element("div", "canvas", ...boxes.flat());
  const {scrollTop, scrollLeft} = panel;
  panel.replaceChildren(canvas);

  const columns = boxes.map(column => column.map(measure));
  const size = place(columns, panel.clientWidth < 500 ? 30 : 68);
  Object.assign(canvas.style, {width: `${size.width}px`, height: `${size.height}px`});
  const items = new Map(columns.slice(1).flat().map(item => [Number(item.box.dataset.serial), item]));
  const arrows = columns.flat().flatMap(from => from.links.map(link => {
    const made = arrow(from, link, items.get(link.target));
    made.classList.toggle("changed", link.row.classList.contains("changed"));
    return made;
  }));
  canvas.prepend(svg("svg", {...size, "aria-hidden": true}, ...arrows));
  // It shrinks to fit the panel's width, and its height too if that takes little.
  const [across, down] = [panel.clientWidth / (size.width + 2 * MARGIN), panel.clientHeight / (size.height + 2)];
  canvas.style.zoom = Math.max(Math.min(across, down > SMALLEST_SCALE + 0.1 ? down : 1, 1), SMALLEST_SCALE);

  Object.assign(panel, {scrollTop, scrollLeft});
  reveal(panel, canvas.querySelector(".current .changed") ?? canvas.querySelector(".changed, .current"));
}

// Pointing at a name, an object or a register picks out every reference to the same object.
function followPointer(event) {
  const pointed = event.target.closest("[data-target], [data-serial]");
  const serial = pointed?.dataset.target ?? pointed?.dataset.serial;
  for (const each of document.querySelectorAll("[data-target], [data-serial]")) {
    each.classList.toggle("pointed", (each.dataset.target ?? each.dataset.serial) === serial);
  }
}
