"""Spoils a valid sample a little: as bytes, as a JSON or TOML value, or as a protobuf message."""

import copy

from google.protobuf.descriptor import FieldDescriptor

WORDS = [
    *(
        "",
        " ",
        "\0",
        "\n",
        "\x1b[2J",
        "a\r\nb",
        "\u202e",
        "\ufeff",
        "é",
        "İ",
        "²",
        "٣",
        "🂡",
        "x" * 70,
    ),
    *(
        "..",
        "../x",
        ".",
        "*",
        "**",
        "a/**b",
        "C:x",
        "\\",
        '"',
        "'",
        "%s",
        "{0}",
        "$x",
        "&&",
        "|",
        "-",
    ),
    *("0", "-1", "1e999", "NaN", "9" * 30, "house:novice", "open", "hosted-1", "x" * 20_000),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59"),
]
NUMBERS = [
    0,
    1,
    2,
    3,
    4,
    5,
    7,
    24,
    33,
    100,
    101,
    255,
    2**16,
    2**31 - 1,
    2**32 - 1,
    2**63,
    2**64 - 1,
]
_VALUES = [
    *WORDS,
    *NUMBERS,
    *(None, True, False, -1, 10**400, 0.5, 1e300, float("inf"), float("nan"), "\ud800"),
    *([], {}, [[]], [None], [{}], {"": {}}),
]
_SPLICES = [b"\0", b"\xff" * 4, b"\xff\xff\xff\x7f", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"9" * 5000]
_SPLICES += [b"[" * 3000, b'{"a":' * 600, *(bytes([byte]) for byte in b'\n\r"\\,.=-;')]


def a_few(random):
    """Mostly one, which gets furthest into a reader."""
    return range(random.choice([1, 1, 1, 2, 3, 8]))


def mutated_bytes(data, random):
    data = bytearray(data)
    for _ in a_few(random):
        # Headers and directories are at the ends.
        near = random.randrange(min(len(data), 200) + 1)
        at = random.choice([near, len(data) - near, *random.choices(range(len(data) + 1), k=2)])
        span, splice = random.choice([1, 2, 4, 16, 200]), random.choice(_SPLICES)
        match random.randrange(7):
            case 0 if at < len(data):
                data[at] ^= 1 << random.randrange(8)
            case 1:
                del data[at : at + span]
            case 2:
                del data[at:]
            case 3:
                data[at:at] = data[at : at + span] * random.choice([1, 2, 50])
            case 4:
                data[at:at] = splice
            case 5:
                data[at : at + len(splice)] = splice
            case _:
                data[at : at + span] = random.randbytes(span)
    return bytes(data)


def mutated_value(document, random):
    """A copy with parts dropped, repeated, swapped, renamed, or replaced by wild or like ones."""
    root = [copy.deepcopy(document)]
    for _ in a_few(random):
        kinds = {}
        _gather(root, (), kinds)
        # By kind of place, or the cards would get all the attention.
        alike = random.choice(list(kinds.values()))
        (holder, key), (other, other_key) = random.choice(alike), random.choice(alike)
        match random.randrange(9):
            case 0 if holder is not root:
                del holder[key]
            case 1 if isinstance(holder, list) and holder is not root:
                holder[key:key] = [copy.deepcopy(holder[key]) for _ in range(random.choice([1, 9]))]
            case 2 if isinstance(holder, dict):
                name = random.choice([*WORDS, "\ud800", key.upper(), key[:-1], *holder])
                holder[name] = holder.pop(key)
            case 3:
                holder[key], other[other_key] = other[other_key], holder[key]
            case 4:
                elsewhere, its_key = random.choice(random.choice(list(kinds.values())))
                holder[key] = copy.deepcopy(elsewhere[its_key])
            case 5 | 6 if type(holder[key]) is int:
                holder[key] = random.choice([holder[key] + 1, holder[key] - 1, *NUMBERS])
            case 5 | 6 if type(holder[key]) is str:
                at = random.randrange(len(holder[key]) + 1)
                holder[key] = holder[key][:at] + random.choice(WORDS) + holder[key][at + 1 :]
            case _:
                holder[key] = copy.deepcopy(random.choice(_VALUES))
    return root[0]


def _gather(value, path, kinds):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            kind = (*path, key if isinstance(value, dict) else None)
            kinds.setdefault(kind, []).append((value, key))
            _gather(value[key], kind, kinds)


def mutate_message(message, random):
    """Give one field, at any depth and set or not, a wild value of its own type."""
    field = random.choice(message.DESCRIPTOR.fields)
    value = getattr(message, field.name)
    if random.random() < 0.1:
        message.ClearField(field.name)
    elif field.message_type and field.is_repeated:
        grow = not value or random.random() < 0.2
        mutate_message(value.add() if grow else random.choice(value), random)
    elif field.message_type:
        mutate_message(value, random)
    elif field.is_repeated:
        value.insert(random.randint(0, len(value)), _scalar(field, random))
    else:
        setattr(message, field.name, _scalar(field, random))


def _scalar(field, random):
    match field.cpp_type:
        case FieldDescriptor.CPPTYPE_STRING if field.type == field.TYPE_BYTES:
            return random.randbytes(random.choice([0, 1, 32, 33]))
        case FieldDescriptor.CPPTYPE_STRING:
            return random.choice(WORDS)
        case FieldDescriptor.CPPTYPE_BOOL:
            return random.random() < 0.5
        case FieldDescriptor.CPPTYPE_UINT32:
            low, high = 0, 2**32
        case FieldDescriptor.CPPTYPE_UINT64:
            low, high = 0, 2**64
        case FieldDescriptor.CPPTYPE_INT64:
            low, high = -(2**63), 2**63
        case _:
            low, high = -(2**31), 2**31
    return random.choice([n for n in [*NUMBERS, -1, low, high - 1] if low <= n < high])
