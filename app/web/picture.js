// The server's SVG of a tree, made to pan, zoom, and answer to the mouse and the keyboard.

const LARGEST_FIT = 1.5;
const SMALLEST_READABLE = 0.7;
const DRAG_PIXELS = 4;

export class Picture {
  #frame; #onSelect; #svg = null; #whole = null;
  #boxes = new Map(); // by node id, in pre-order
  #parents = new Map();
  #view = { x: 0, y: 0, scale: 1 }; // the centre in the picture's units, and pixels to a unit

  constructor(frame, onSelect) {
    [this.#frame, this.#onSelect] = [frame, onSelect];
    frame.addEventListener("pointerdown", (event) => this.#drag(event));
    frame.addEventListener("keydown", (event) => this.#press(event));
    frame.addEventListener("wheel", (event) => {
      // Until the reader has clicked into the picture, the wheel scrolls the page.
      if (!event.ctrlKey && !frame.contains(document.activeElement)) return;
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.#pointOf(event));
    }, { passive: false });
    new ResizeObserver(() => (this.#view.scale > 0 ? this.#paint() : this.fit())).observe(frame);
  }

  /** Keeps the node `anchor` in its place, if it has one. Returns the picture's note that it is cut, if it is. */
  load(source, anchor) {
    const before = this.draws(anchor) && this.#frame.clientWidth > 0 && this.#boundsOf([anchor]);
    this.#svg = document.importNode(new DOMParser().parseFromString(source, "image/svg+xml").documentElement, true);
    const { x, y, width, height } = this.#svg.viewBox.baseVal;
    this.#whole = new DOMRect(x, y, width, height);
    const titled = (kind) => [...this.#svg.querySelectorAll(kind)].map((part) => [part.querySelector("title").textContent, part]);
    this.#parents = new Map(titled(".edge").map(([title]) => title.split("->").map(Number).reverse()));
    this.#boxes = new Map(titled(".node").map(([title, box]) => [Number(title), box]).sort(([a], [b]) => a - b));
    for (const title of this.#svg.querySelectorAll("title")) title.remove();
    // A lit path outlines its boxes and arrows, but not the bars inside the boxes.
    for (const bar of this.#svg.querySelectorAll(".node polygon")) bar.style.stroke = "none";
    for (const box of this.#boxes.values()) {
      box.setAttribute("role", "button");
      box.setAttribute("tabindex", -1);
    }
    this.#svg.setAttribute("tabindex", -1);
    this.#svg.setAttribute("aria-label", "The tree");
    const [note, hadFocus] = [this.#svg.querySelector(".graph > text"), this.#frame.contains(document.activeElement)];
    note?.remove();
    this.#frame.replaceChildren(this.#svg);
    if (before) this.#keep(anchor, before, hadFocus);
    else this.fit();
    return note?.textContent;
  }

  get isReadable() {
    return this.#view.scale >= SMALLEST_READABLE || this.#frame.clientWidth === 0;
  }

  draws(id) {
    return this.#boxes.has(id);
  }

  /** The view also moves down a level, to where the node's children now are. */
  #keep(id, before, hadFocus) {
    const [after, { x, y, scale }] = [this.#boundsOf([id]), this.#view];
    const hidden = after.bottom + 2 * after.height - (y + after.y - before.y + this.#frame.clientHeight / scale / 2);
    this.#paint({ x: x + after.x - before.x, y: y + after.y - before.y + Math.max(hidden, 0), scale });
    if (hadFocus) this.#focus(id);
  }

  empty() {
    this.#frame.replaceChildren();
    [this.#svg, this.#boxes] = [null, new Map()];
  }

  /** Outlines a node, or none. The Tab key enters the picture there. */
  select(id) {
    const shown = this.#nearestDrawn(id ?? 0);
    for (const [other, box] of this.#boxes) {
      box.classList.toggle("is-selected", other === id);
      box.setAttribute("tabindex", other === shown ? 0 : -1);
    }
  }

  /** Marks the way from the root to a node, or to none. */
  light(id) {
    if (!this.#svg) return;
    const path = id === null ? [] : this.#pathTo(this.#nearestDrawn(id));
    const lit = new Set(path.flatMap((node) => [`node-${node}`, `edge-${node}`]));
    for (const part of this.#svg.querySelectorAll(".node, .edge")) part.classList.toggle("is-lit", lit.has(part.id));
    this.#svg.classList.toggle("has-path", id !== null);
    if (id === null || this.#frame.clientWidth === 0) return;
    // As much of the path's end as can be read.
    const fits = (start) => this.#scaleFor(this.#boundsOf(path.slice(start))) >= SMALLEST_READABLE;
    this.fit(this.#boundsOf(path.slice(path.findIndex((_, start) => fits(start)))));
  }

  fit(bounds = this.#whole) {
    if (!this.#svg) return;
    // A hidden frame gives a scale below zero, and is fitted when it appears.
    const scale = Math.min(this.#scaleFor(bounds), LARGEST_FIT);
    this.#paint({ x: bounds.x + bounds.width / 2, y: bounds.y + bounds.height / 2, scale });
  }

  zoom(factor, about = this.#view) {
    if (!this.#svg) return;
    const { x, y, scale: before } = this.#view;
    const scale = Math.min(Math.max(before * factor, Math.min(this.#scaleFor(this.#whole), 1) / 2), 4);
    this.#paint({ x: about.x + ((x - about.x) * before) / scale, y: about.y + ((y - about.y) * before) / scale, scale });
  }

  #scaleFor({ width, height }) {
    return Math.min((this.#frame.clientWidth - 24) / width, (this.#frame.clientHeight - 24) / height);
  }

  #paint(view = this.#view) {
    const [width, height] = [this.#frame.clientWidth / view.scale, this.#frame.clientHeight / view.scale];
    this.#view = view;
    if (width > 0) this.#svg?.setAttribute("viewBox", `${view.x - width / 2} ${view.y - height / 2} ${width} ${height}`);
  }

  #pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.#svg.getScreenCTM().inverse());
  }

  #boundsOf(ids) {
    const corners = ids.map((id) => this.#boxes.get(id).getBoundingClientRect()).flatMap(({ left, top, right, bottom }) =>
      [this.#pointOf({ clientX: left, clientY: top }), this.#pointOf({ clientX: right, clientY: bottom })]);
    const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
    return new DOMRect(Math.min(...xs), Math.min(...ys), Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys));
  }

  /** In pre-order, the last drawn node up to one that is cut off is its ancestor. */
  #nearestDrawn(id) {
    return [...this.#boxes.keys()].findLast((drawn) => drawn <= id);
  }

  #pathTo(id) {
    return id === undefined ? [] : [...this.#pathTo(this.#parents.get(id)), id];
  }

  #idOf(element) {
    const box = element.closest(".node");
    return box ? Number(box.id.replace("node-", "")) : undefined;
  }

  #drag(start) {
    if (start.button !== 0 || !start.isPrimary) return;
    const [from, held] = [this.#view, new AbortController()];
    let hasMoved = false;
    const listen = (kind, handle) => addEventListener(kind, handle, { signal: held.signal });
    listen("pointermove", ({ clientX, clientY, isPrimary }) => {
      const [dx, dy] = [clientX - start.clientX, clientY - start.clientY];
      hasMoved ||= Math.hypot(dx, dy) > DRAG_PIXELS;
      if (hasMoved && isPrimary) this.#paint({ ...from, x: from.x - dx / from.scale, y: from.y - dy / from.scale });
    });
    listen("pointercancel", () => held.abort());
    listen("pointerup", () => {
      held.abort();
      if (!hasMoved && this.#idOf(start.target) !== undefined) this.#onSelect(this.#idOf(start.target));
    });
  }

  #press(event) {
    const id = this.#idOf(event.target) ?? 0;
    const level = [...this.#boxes.keys()].filter((other) => this.#pathTo(other).length === this.#pathTo(id).length);
    const action = {
      ArrowUp: () => this.#focus(this.#parents.get(id)),
      ArrowDown: () => this.#focus(this.#parents.get(id + 1) === id ? id + 1 : undefined),
      ArrowLeft: () => this.#focus(level[level.indexOf(id) - 1]),
      ArrowRight: () => this.#focus(level[level.indexOf(id) + 1]),
      Enter: () => this.#onSelect(id),
      " ": () => this.#onSelect(id),
      "+": () => this.zoom(1.3),
      "-": () => this.zoom(1 / 1.3),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  #focus(id) {
    if (id === undefined) return;
    const [box, frame] = [this.#boxes.get(id), this.#frame.getBoundingClientRect()];
    const { left, right, top, bottom } = box.getBoundingClientRect();
    box.focus({ preventScroll: true });
    if (left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom) return;
    const { x, y, width, height } = this.#boundsOf([id]);
    this.#paint({ ...this.#view, x: x + width / 2, y: y + height / 2 });
  }
}
