"""Nets with random weights, in sizes that a test chooses."""

import dataclasses

import make_net
import netfile


def write_net(folder, shape, change=lambda weights: None, **sizes):
    """One of make_net's shapes with other sizes. Returns the flag that names it."""
    net = make_net.make_net(dataclasses.replace(make_net.SHAPES[shape], **sizes))
    change(net.weights)
    path = folder / f"{shape}-{sizes.get('layers')}.pb.gz"
    netfile.write_net(net, path)
    return f"--weights={path}"
