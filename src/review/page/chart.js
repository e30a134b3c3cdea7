// The chances through a game: White's win from the bottom, Black's from the top, and the draw between.

// `positions` are anything with a `wdl`.
function chartPicture(positions) {
  const points = positions.length > 1 ? positions : [positions[0], positions[0]];
  const width = points.length - 1;
  const area = (className, heightOf) => {
    const edge = points.map((point, index) => `L${index} ${1000 - heightOf(point.wdl)}`).join("");
    return shape("path", { class: className, d: `M0 1000${edge}L${width} 1000z` });
  };
  return shape("svg", { class: "areas", viewBox: `0 0 ${width} 1000`, preserveAspectRatio: "none" },
               shape("rect", { class: "share-2", width, height: 1000 }),
               area("share-1", (wdl) => wdl[0] + wdl[1]), area("share-0", (wdl) => wdl[0]),
               shape("path", { class: "middle", d: `M0 500H${width}` }));
}

class Chart {
  constructor(nodes, go) {
    this.nodes = nodes;
    this.box = document.getElementById("chart");
    this.cursor = element("div", "cursor");
    const dots = nodes.filter((node) => node.grade).map((node) => {
      const dot = this.placed(element("div", `dot ${node.grade}`), node);
      dot.style.bottom = `${Math.min(Math.max(expectedScore(node, 0), 5), 95)}%`;
      return dot;
    });
    this.box.replaceChildren(chartPicture(nodes), this.cursor, ...dots);
    this.box.setAttribute("aria-valuemin", 0);
    this.box.setAttribute("aria-valuemax", nodes.length - 1);
    this.box.onpointerdown = this.box.onpointermove = (event) => {
      if (!(event.buttons & 1)) return;
      const { left, width } = this.box.getBoundingClientRect();
      const share = Math.min(Math.max((event.clientX - left) / width, 0), 1);
      go(nodes[Math.round(share * (nodes.length - 1))]);
    };

    const step = 2 * ([1, 2, 5, 10, 20, 50, 100].find((moves) => nodes.length <= 20 * moves) || 1000);
    const ticks = nodes.slice(1).filter((node) => (node.ply + 1) % step === 0);
    document.getElementById("axis").replaceChildren(
      ...ticks.map((node) => this.placed(element("span", "", String((node.ply + 1) / 2)), node)));
  }

  placed(item, node) {
    item.style.left = `${(100 * (node.ply - this.nodes[0].ply)) / Math.max(this.nodes.length - 1, 1)}%`;
    return item;
  }

  // `node` is of the main line.
  show(node) {
    const texts = ["White", "Draw", "Black"].map((name, i) => [name, `${Math.round(node.wdl[i] / 10)}%`]);
    this.placed(this.cursor, node);
    this.box.setAttribute("aria-valuenow", node.ply - this.nodes[0].ply);
    this.box.setAttribute("aria-valuetext", texts.map((text) => text.join(" ")).join(", "));
    document.getElementById("legend").replaceChildren(element("span", "caption", "Chances"), ...texts.map(([name, share], i) =>
      element("span", "", element("i", `swatch share-${i}`), `${name} `, element("b", "", share))));
  }
}
