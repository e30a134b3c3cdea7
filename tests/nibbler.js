// Feeds a search's output to Nibbler's own parser: node tests/nibbler.js NIBBLER_SOURCE ENGINE
"use strict";
const assert = require("assert");
const { execFileSync } = require("child_process");
const fs = require("fs");
const vm = require("vm");

const [source, engine] = process.argv.slice(2);
const folder = `${source}/files/src/renderer`;
const nibbler = vm.createContext({ config: {}, live_nodes: {}, next_node_id: 1, performance, console });
for (const name of fs.readdirSync(folder).filter((name) => /^([2-4]\d|5[0-2]|8[0-2])_/.test(name)))
    vm.runInContext(fs.readFileSync(`${folder}/${name}`, "utf8"), nibbler, name);

function check(fen) {
    // The options that Nibbler sets.
    const flags = ["--multipv=500", "--verbose-move-stats", "--log-live-stats", "--show-wdl", "--chess960"];
    const input = `position fen ${fen}\ngo nodes 5000\nwait\n`;
    const lines = execFileSync(engine, flags, { input, encoding: "utf8", maxBuffer: 1 << 26 }).split("\n");
    const node = nibbler.NewRoot(nibbler.LoadFEN(fen));
    const handler = nibbler.NewInfoHandler();
    lines.forEach((line) => handler.receive({ leelaish: true }, { node, limit: 5000 }, line));

    const ranked = nibbler.SortedMoveInfo(node);
    assert.equal(ranked.length, node.board.movegen().length);
    assert.equal(ranked[0].move, lines.find((line) => line.startsWith("bestmove")).split(" ")[1]);
    ranked.forEach((info, place) => {
        const stats = lines.findLast((line) => line.startsWith(`info string ${info.move} `));
        const printed = (name) => Number(stats.match(`${name}: *(-?[\\d.]+)`)[1]);
        assert.deepEqual([info.multipv, info.n, info.p, info.q], [place + 1, ...["N", "P", "Q"].map(printed)]);
    });
    assert.equal(ranked.reduce((sum, info) => sum + info.n, 1), node.table.nodes);
    console.log(`ok: ${ranked.length} moves, the first ${ranked[0].move} with N ${ranked[0].n}, P ${ranked[0].p}, Q ${ranked[0].q}`);
}

check("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1");
check("r3k2r/pPppqpb1/bn2pnp1/3PN3/4P3/2N2Q1p/1PPBBPPP/R3K2R w KQkq - 0 1");
check("6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1");
