// Moving a diagram about, and lighting up what a node is joined to.

const NUDGES = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };
const DRAG = 4;
let camera;

class Camera {
  constructor(svg) {
    this.svg = svg;
    this.pointers = new Map();
    this.fit();
    this.resizing = new ResizeObserver(() => this.move(0, 0));
    this.resizing.observe(svg);
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    svg.addEventListener("pointerdown", (event) => this.grab(event));
    svg.addEventListener("pointermove", (event) => this.drag(event));
    svg.addEventListener("dragstart", (event) => event.preventDefault());
    svg.addEventListener("click", (event) => this.travelled > DRAG && event.preventDefault());
    for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
      svg.addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
  }

  fit() {
    const [{ width, height }, { clientWidth, clientHeight }] = [this.svg.dataset, this.svg];
    this.scale = this.fitting = Math.min(clientWidth / width, clientHeight / height, 1.1) * 0.96;
    this.x = (width - clientWidth / this.scale) / 2;
    this.y = (height - clientHeight / this.scale) / 2;
    this.move(0, 0);
  }

  move(right, down) {
    this.x -= right / this.scale;
    this.y -= down / this.scale;
    const size = [this.svg.clientWidth, this.svg.clientHeight].map((pixels) => pixels / this.scale);
    this.svg.setAttribute("viewBox", [this.x, this.y, ...size].join(" "));
  }

  // The point stays where it is.
  zoom(factor, point) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    const [x, y] = point ? [point.clientX - left, point.clientY - top] : [width / 2, height / 2];
    this.move(-x, -y);
    this.scale = Math.min(Math.max(this.scale * factor, this.fitting / 2), 3);
    this.move(x, y);
  }

  wheel(event) {
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), event);
  }

  grab(event) {
    this.pointers.set(event.pointerId, event);
    this.travelled = 0;
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.pointers.values()].find((each) => each !== last);
    const apart = (one, another) => Math.hypot(one.clientX - another.clientX, one.clientY - another.clientY);
    this.pointers.set(event.pointerId, event);
    this.travelled += apart(event, last);
    if (other) this.zoom(apart(event, other) / (apart(last, other) || 1), other);
    else this.move(event.clientX - last.clientX, event.clientY - last.clientY);
  }
}

addEventListener("drawn", () => {
  const svg = document.querySelector("[data-movable]");
  if (svg === camera?.svg) return;
  camera?.resizing.disconnect();
  camera = svg && new Camera(svg);
});

addEventListener("click", ({ target }) => {
  const factor = target.closest("[data-zoom]")?.dataset.zoom;
  if (factor === "fit") camera.fit();
  else if (factor) camera.zoom(Number(factor));
});

addEventListener("keydown", (event) => {
  if (!camera || !(event.key in NUDGES) || event.target.matches("input")) return;
  event.preventDefault();
  camera.move(...NUDGES[event.key]);
});

function light({ target }) {
  const graph = target.closest?.(".graph");
  const node = target.closest?.("[data-node]")?.dataset.node;
  document.querySelectorAll(".lit").forEach((each) => each.classList.remove("lit"));
  if (!node) return;
  for (const arrow of graph.querySelectorAll(`[data-ends~="${node}"]`)) {
    const ends = arrow.dataset.ends.split(" ").map((end) => graph.querySelector(`[data-node="${end}"]`));
    [arrow, ...ends].forEach((each) => each.classList.add("lit"));
  }
}

addEventListener("pointerover", light);
addEventListener("focusin", light);
