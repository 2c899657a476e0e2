"""Koji, which runs mock and prints nothing of its own."""

from buildaudit.knowledge.builders.builder import Builder, SideLog

ROOT_NAME = r"(?P<tag>.+)-(?P<buildroot>[0-9]{2,10})-(?P<repo>[0-9]{1,10})"
KOJI = Builder(
    "Koji",
    logs=("mock_output.log",),
    side_logs=(SideLog("checkout.log"),),
    root_name=ROOT_NAME,
    makes_own_repos=True,
    stamps=("vendor", "packager", "distribution", r"_host\w*", "_topdir"),
)
