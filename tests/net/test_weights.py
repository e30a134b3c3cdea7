"""Finding nets, choosing their heads, and refusing bad ones."""

import gzip
import os
import shutil
import struct

import pytest
from harness import NETS, TOWER, TRANSFORMER, engine, evaluate, run
from netfile import read_net, write_net

LARGE = NETS / "attn-pedense-enc-mixed.pb.gz"  # Discovery passes over files below 500 kB.


def assert_refused(path, cause, *flags):
    lines = run("eval", f"--weights={path}", *flags, status=1).stderr.splitlines()
    assert len(lines) == 1 and str(path) in lines[0] and cause in lines[0], lines


@pytest.mark.parametrize(
    "cause, make",
    [
        ("empty", lambda net: b""),
        ("cut short", lambda net: net[: len(net) // 2]),
        ("cut short", lambda net: gzip.decompress(net)[:100001]),
        ("damaged", lambda net: net[:-8] + bytes(8)),
        ("text format", lambda net: gzip.compress(b"2\n0.1 0.2\n")),
        ("web page", lambda net: b"<!DOCTYPE html>"),
        ("ONNX model has no graph", lambda net: b"\x08\x08\x12\x07pytorch"),
        ("not an lc0", lambda net: b"hello"),
    ],
)
def test_bad_files(tmp_path, cause, make):
    (tmp_path / "net").write_bytes(make(TOWER.read_bytes()))
    assert_refused(tmp_path / "net", cause)


def test_missing_file_and_folder(tmp_path):
    assert_refused(tmp_path / "none", "No such file")
    assert_refused(tmp_path, "directory")


def layers_of(message):
    for field, value in message.ListFields():
        for item in value if hasattr(value, "append") else [value]:
            if field.message_type and field.message_type.name == "Layer":
                yield item
            elif field.message_type:
                yield from layers_of(item)


@pytest.mark.parametrize("name", ["se-convpolicy-wdl-mlh", "attn-pemap-smolgen-gating-mish"])
def test_every_shape_is_checked(tmp_path, name):
    net = read_net(NETS / f"{name}.pb.gz")
    layers = [layer for layer in layers_of(net.weights) if layer.params]
    assert len(layers) > 50
    for layer in layers:
        whole = layer.params
        layer.params = whole + whole[:2]
        (tmp_path / "net").write_bytes(net.SerializeToString())
        assert_refused(tmp_path / "net", "")
        layer.params = whole


def test_newer_format_is_named(tmp_path):
    net = read_net(TOWER)
    net.format.network_format.input = 77
    write_net(net, tmp_path / "net")
    assert_refused(tmp_path / "net", "input format 77")


def with_fields(folder, *additions):
    """Each addition is a function that finds a message in the net, and the number of a field to give it."""
    net = read_net(TRANSFORMER)
    for find, number in additions:
        key = number << 3  # A varint, here in two bytes.
        find(net).MergeFromString(bytes([key & 127 | 128, key >> 7, 1] if key > 127 else [key, 1]))
    write_net(net, folder / "net")
    return folder / "net"


@pytest.mark.parametrize(
    "name, find, number",
    [
        ("NetworkFormat", lambda net: net.format.network_format, 11),
        ("Weights", lambda net: net.weights, 46),
        ("EncoderLayer", lambda net: net.weights.encoder[-1], 12),
        ("Mha", lambda net: net.weights.encoder[-1].mha, 40),
        ("Layer", lambda net: net.weights.value_heads.winner.ip1_val_w, 6),
    ],
)
def test_unknown_field_is_refused_by_name_unless_it_is_to_be_ignored(tmp_path, name, find, number):
    path = with_fields(tmp_path, (find, number))
    assert_refused(path, f": field {number} of {name}. To run it")
    assert evaluate(
        ["startpos"], f"--weights={path}", "--backend-opts=precision=fp32,ignore_unknown_fields=true"
    ) == evaluate(["startpos"], f"--weights={TRANSFORMER}", "--backend-opts=precision=fp32")


def test_fields_that_change_nothing_are_passed_over(tmp_path):
    path = with_fields(
        tmp_path,
        (lambda net: net, 12),
        (lambda net: net.format, 3),
        (lambda net: net.training_params, 6),
        (lambda net: net.weights, 36),
        (lambda net: net.weights.ip_emb_w, 5),
        (lambda net: net.weights.value_heads, 4),
        (lambda net: net.weights.value_heads.winner, 9),
        (lambda net: net.weights.value_heads.winner, 10),
        (lambda net: net.weights.policy_heads, 7),
    )
    changed, usual = (
        evaluate(["startpos"], f"--weights={net}", "--backend-opts=precision=fp32")
        for net in (path, TRANSFORMER)
    )
    assert changed == usual


def test_heads_are_chosen_by_name():
    usual, policy, value, short = (
        evaluate(["startpos"], f"--weights={TRANSFORMER}", f"--backend-opts=precision=fp32,{keys}")[0]
        for keys in ("", "policy_head=optimistic", "value_head=q", "mlh=false")
    )
    assert policy["q"] == usual["q"] and policy["policy"] != usual["policy"]
    assert value["q"] != usual["q"] and value["policy"] == usual["policy"]
    assert usual["m"] > 0 == short["m"]
    assert_refused(TOWER, "none named 'soft'", "--backend-opts=policy_head=soft")


def test_discovery_takes_the_newest_of_the_first_folder(tmp_path):
    def place(folder, name, age):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(LARGE, folder / name)
        os.utime(folder / name, (1e9 - age, 1e9 - age))
        return f"File: {folder / name}\n"

    program = shutil.copy(engine(), tmp_path)
    data = tmp_path / "xdg_data_home"
    assert place(data / "lc0", "a", 0) in run("describenet", program=program).stdout
    assert place(data / "leeward", "b", 9) in run("describenet", program=program).stdout
    newer = place(data / "leeward" / "networks", "c", 5)
    place(data / "leeward", "d", 7)
    (data / "leeward" / "newest.txt").write_bytes(bytes(600000))
    assert newer in run("describenet", program=program).stdout
    assert place(tmp_path, "e", 99) in run("describenet", program=program).stdout


def test_net_appended_to_the_program(tmp_path):
    net = TOWER.read_bytes()
    program = tmp_path / "lc0"
    program.write_bytes(engine().read_bytes() + net + struct.pack("<I", len(net)) + b"Lc0!")
    program.chmod(0o755)
    assert evaluate(["startpos"], program=program) == evaluate(["startpos"], f"--weights={TOWER}")
