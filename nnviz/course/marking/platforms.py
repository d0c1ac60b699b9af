"""What learning platforms say about a hand-in, in the names of its files and beside them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

import dateutil.parser
import yaml

from nnviz.data.archives import File
from nnviz.data.text_files import decoded
from nnviz.errors import InputError

CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"
BRIGHTSPACE, GRADESCOPE = "Brightspace", "Gradescope"
METADATA = "submission_metadata.yml"
MAX_METADATA_BYTES, MOST_VALUES, MOST_LEVELS, LARGEST_TEAM = 32 * 2**20, 1_000_000, 50, 50
MAX_RECEIPT_BYTES = 2**20
LONGEST_NAME = 500

_PATTERNS = {
    MOODLE: r"(?P<who>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<rest>.*))?",
    BLACKBOARD: r"(?P<id>(?P<who>.+?_.+?))_attempt_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:_(?P<rest>.+)|\.txt)?",
    BRIGHTSPACE: r"(?P<id>\d+)-\d+ - (?P<who>.+?) ?- (?P<time>(?:(?! - ).)*\d{4}.*?)"
    r"(?: - (?P<rest>.+))?",
    GRADESCOPE: r"(?P<id>(?P<who>submission_\d+))",
    CANVAS: r"(?P<who>[^_]+?)(?P<late>_(?i:late))?_(?P<id>\d+|(?<=anon_)\w{5})"
    r"(?:_(?P<upload>\d+)_(?P<rest>.+)|_(?:text|link)\.html)",
}
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Sender:
    name: str
    id: str = ""
    email: str = ""
    platform: str = ""


@dataclass(frozen=True)
class Label:
    """The parts of a name that a platform gave to a file or a folder."""

    sender: Sender
    rest: str = ""
    """What the student called the file."""
    time: datetime | None = None
    late: bool = False
    upload: str = ""
    """Canvas's number for the file."""


def label_of(file: File) -> Label | None:
    """That of the file's outermost folder, or its own if it is in none."""
    for platform, pattern in _PATTERNS.items():
        is_possible = platform != CANVAS or (file.fetch and len(file.parts) == 1)
        if is_possible and (match := re.fullmatch(pattern, file.parts[0][:LONGEST_NAME])):
            part = match.groupdict("").get
            sender = Sender(match["who"], match["id"], platform=platform)
            time, is_late = _time(part("time", "")), bool(part("late"))
            return Label(sender, part("rest", ""), time, is_late, part("upload", ""))
    return None


def _time(text: str) -> datetime | None:
    """A file's name can't hold a colon, so 9:05 AM is written 905 AM or 9_05 AM."""
    text = re.sub(r"-(\d\d)-(\d\d)-(\d\d)$", r" \1:\2:\3", text) if text.count("-") == 5 else text
    text = re.sub(r"(?i)\s(\d\d?)[_.h]?(\d\d)\s?([ap]\.?m\.?)?$", r" \1:\2 \3", text)
    try:
        return dateutil.parser.parse(text, ignoretz=True)
    except (ValueError, OverflowError):
        return None


def people(senders: Iterable[Sender], loose: list[File]) -> dict[Sender, list[Sender]]:
    """Who is behind each sender, where the platform says so in files of its own."""
    found = {sender: [sender] for sender in senders}
    metadata = next((file for file in loose if file.name == METADATA), None)
    teams = _gradescope_teams(metadata) if metadata else {}
    receipts = {
        label.sender: file
        for file in loose
        if (label := label_of(file)) and label.sender.platform == BLACKBOARD and not label.rest
    }
    # Blackboard joins the title and the user name with "_", which either may hold.
    joined = [sender.id for sender in found if sender.platform == BLACKBOARD]
    title = os.path.commonprefix(joined).rpartition("_")[0] + "_"  # noqa: RUF071 (no paths)
    for sender in found:
        if sender.platform == GRADESCOPE:
            found[sender] = teams.get(sender.id) or [Sender(sender.name)]
        elif sender.platform == BLACKBOARD:
            user = sender.id.removeprefix(title) if title != "_" else sender.id.split("_")[-1]
            unnamed = replace(sender, name=user, id=user)
            found[sender] = [_on_receipt(receipts.get(sender)) or unnamed]
    return found


def _on_receipt(receipt: File | None) -> Sender | None:
    """Blackboard's begins with a line such as "Name: Ann Lee (alee)"."""
    try:
        text = decoded(receipt.read(MAX_RECEIPT_BYTES)).text if receipt else None
    except InputError:
        return None
    match = re.match(r"[^:\n]+: *(.+) \(([^()\n]+)\)", (text or "")[:LONGEST_NAME])
    return Sender(match[1], match[2], platform=BLACKBOARD) if match else None


def _gradescope_teams(metadata: File) -> dict[str, list[Sender]]:
    """Only the file's outline is read, so no tag builds an object and no alias is copied."""
    text = decoded(metadata.read(MAX_METADATA_BYTES)).text or ""
    try:
        _check_size(text)
        outline = yaml.compose(text, _LOADER)
    except yaml.YAMLError as error:
        raise InputError(f"{METADATA} is damaged. Export the submissions again.") from error
    teams = {}
    for folder, entry in _fields(outline).items():
        team = _fields(entry).get("submitters")
        members = team.value if isinstance(team, yaml.SequenceNode) else []
        if len(members) > LARGEST_TEAM:
            raise InputError(f"{METADATA} has a group of more than {LARGEST_TEAM} students.")
        teams[folder] = [_member(member, folder) for member in members]
    return teams


def _check_size(text: str) -> None:
    depth = aliases = 0
    for count, event in enumerate(yaml.parse(text, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MOST_LEVELS or count + aliases * LARGEST_TEAM > MOST_VALUES:
            raise InputError(
                f"{METADATA} is past the limit of {MOST_VALUES:,} values or {MOST_LEVELS} levels."
            )


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value.lstrip(":"): value for key, value in pairs if isinstance(key.value, str)}


def _member(node: yaml.Node, folder: str) -> Sender:
    fields = _fields(node)
    name, sid, email = (
        value.value.strip()[:LONGEST_NAME]
        if isinstance(value, yaml.ScalarNode) and not value.tag.endswith(":null")
        else ""
        for value in map(fields.get, ("name", "sid", "email"))
    )
    return Sender(name or folder, sid, email, GRADESCOPE)
