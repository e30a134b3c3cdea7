// The board, as an SVG of 800 by 800.

const DRAWING_COLOURS = { G: "#2f8f4e", R: "#cf3f3a", Y: "#dba316", B: "#2f74c0" };

class Board {
  constructor(isThumbnail) {
    this.isThumbnail = isThumbnail;
    this.figures = new Map();
    this.ground = shape("g", {});
    this.men = shape("g", {});
    this.marks = shape("g", {});
    this.svg = shape("svg", { class: "board", viewBox: "0 0 800 800", role: "img" },
                     this.ground, this.men, this.marks);
  }

  cornerOf(square) {
    const shown = this.isFlipped ? 63 - square : square;
    return { x: 100 * (shown & 7), y: 700 - 100 * (shown >> 3) };
  }

  drawGround(node) {
    const dark = [];
    const labels = [];
    for (let square = 0; square < 64; square++) {
      const { x, y } = this.cornerOf(square);
      const isDark = ((square >> 3) + square) % 2 === 0;
      const style = isDark ? "on-dark" : "on-light";
      if (isDark) dark.push(`M${x} ${y}h100v100h-100z`);
      if (!this.isThumbnail && x === 0)
        labels.push(shape("text", { class: style, x: 4, y: y + 19 }, String((square >> 3) + 1)));
      if (!this.isThumbnail && y === 700)
        labels.push(shape("text", { class: style, x: x + 85, y: 795 }, "abcdefgh"[square & 7]));
    }
    const hasMoved = node.move && node.move[0] !== node.move[1];
    const lit = (hasMoved ? [node.move[0], destinationOf(node.move)] : []).map((square) =>
      shape("rect", { class: `lit ${node.grade || ""}`, ...this.cornerOf(square), width: 100, height: 100 }));
    if (/[+#]$/.test(node.san)) {
      const king = node.pieces.findIndex((piece) => piece?.type === "k" && piece.side === node.ply % 2);
      const { x, y } = this.cornerOf(king);
      lit.push(shape("circle", { class: "check", cx: x + 50, cy: y + 50, r: 47 }));
    }
    this.ground.replaceChildren(shape("rect", { class: "light", width: 800, height: 800 }),
                                shape("path", { class: "dark", d: dark.join("") }), ...lit, ...labels);
  }

  drawMen(pieces) {
    const gone = new Set(this.figures.keys());
    pieces.forEach((piece, square) => {
      if (!piece) return;
      if (!gone.delete(piece.id)) this.figures.set(piece.id, shape("use", {}));
      const figure = this.figures.get(piece.id);
      const { x, y } = this.cornerOf(square);
      figure.setAttribute("href", `#piece-${piece.type}`);
      figure.setAttribute("class", `man side-${piece.side}`);
      figure.style.transform = `translate(${x}px, ${y}px)`;
      if (!figure.parentNode) this.men.append(figure);
    });
    for (const id of gone) {
      this.figures.get(id).remove();
      this.figures.delete(id);
    }
  }

  arrow(from, to, attributes) {
    const start = this.cornerOf(from), end = this.cornerOf(to);
    const length = Math.hypot(end.x - start.x, end.y - start.y);
    const angle = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
    return shape("path", {
      d: `M24 -9H${length - 38}V-25L${length} 0L${length - 38} 25V9H24z`,
      transform: `translate(${start.x + 50} ${start.y + 50}) rotate(${angle})`,
      ...attributes,
    });
  }

  // One item of [%cal] or [%csl], such as Ge2e4 or Rd4.
  drawing(text) {
    const [, colour, ...names] = text.match(/^([GRYB])([a-h][1-8])([a-h][1-8])?$/) || [];
    if (!colour) return "";
    const [from, to] = names.map((name) => name && name.charCodeAt(0) - 97 + 8 * (name[1] - 1));
    if (to !== undefined) return this.arrow(from, to, { class: "drawn", fill: DRAWING_COLOURS[colour] });
    const { x, y } = this.cornerOf(from);
    return shape("circle", { class: "drawn ring", cx: x + 50, cy: y + 50, r: 45, stroke: DRAWING_COLOURS[colour] });
  }

  drawMarks(node) {
    const marks = node.drawings.map((text) => this.drawing(text));
    for (const kind of this.isThumbnail ? ["best"] : ["best", "trap"]) {
      const move = variationOf(node, node[kind])?.move;
      if (move) marks.push(this.arrow(move[0], destinationOf(move), { class: `arrow ${kind}` }));
    }
    if (node.grade) {
      const { x, y } = this.cornerOf(destinationOf(node.move));
      const place = `translate(${Math.min(x + 90, 775)} ${Math.max(y + 10, 25)})`;
      marks.push(shape("g", { class: `badge ${node.grade}`, transform: place },
                       shape("circle", { r: 22 }), shape("text", { y: 9 }, GRADES[node.grade].sign)));
    }
    this.marks.replaceChildren(...marks);
  }

  show(node, isFlipped) {
    this.isFlipped = isFlipped;
    this.drawGround(node);
    this.drawMen(node.pieces);
    this.drawMarks(node);
    const name = node.move ? `The position after ${moveNumber(node)} ${node.san}` : "The first position";
    this.svg.setAttribute("aria-label", name);
    return this.svg;
  }
}
