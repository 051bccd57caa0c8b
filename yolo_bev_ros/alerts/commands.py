"""What the operator can do to alerts. Asking for what is already so changes nothing, as two officers may both ask."""

from yolo_bev_ros.alerts.record import AlertRecord
from yolo_bev_ros.alerts.register import AlertRegister
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import AlertState, Datum, EventKind, Origin


def raise_by_hand(register: AlertRegister, time_s: float, datum: Datum | None, drill: bool, note: str) -> AlertRecord:
    """No camera ever moves such an alert, unless the operator joins one of its alerts to it."""
    record = register.new_record(Origin.DRILL if drill else register.origin, time_s)
    record.datum, record.manual, record.note = datum, True, note
    register.raise_alert(record)
    return record


def acknowledge(register: AlertRegister, record: AlertRecord) -> None:
    """Silences an alert."""
    if _require_open(record).state is AlertState.ACTIVE:
        register.set_state(record, AlertState.ACKNOWLEDGED, EventKind.ACKNOWLEDGED)


def close(register: AlertRegister, record: AlertRecord, outcome: AlertState) -> None:
    """Ends an alert, or changes the outcome of one that has ended."""
    if outcome not in (AlertState.RESCUED, AlertState.FALSE_ALARM):
        raise InputError("an alert is closed as rescued or as a false alarm")
    if record.state not in (AlertState.RESCUED, AlertState.FALSE_ALARM):
        _require_open(record)
    if record.state != outcome:
        register.set_state(record, AlertState(outcome), EventKind.CLOSED)


def reopen(register: AlertRegister, record: AlertRecord) -> None:
    """Undoes closing, joining or dismissing."""
    if record.state is AlertState.JOINED:
        register.part(record)
    elif record.state is AlertState.DISMISSED:
        register.set_state(record, AlertState.POSSIBLE, EventKind.POSSIBLE)
    elif record.state in (AlertState.RESCUED, AlertState.FALSE_ALARM):
        register.set_state(record, AlertState.ACTIVE, EventKind.REOPENED)


def same_person(register: AlertRegister, record: AlertRecord, other: AlertRecord | None) -> None:
    """Joins an alert to another. With no other, to the one that it may be, if there is only one."""
    if other is None:
        if len(candidates := register.open_heads(record.may_be, record)) != 1:
            raise InputError(f"say which alert {record.id} is the same person as")
        other = register.get(candidates[0])
    if other is record:
        raise InputError("an alert cannot be joined to itself")
    if record.state is AlertState.JOINED and register.head_of(record) is register.head_of(other):
        return
    if _require_open(record).origin is not _require_open(other).origin:
        raise InputError(f"a {record.origin.value} alert cannot be the same person as a {other.origin.value} one")
    register.join(record, other)


def someone_else(register: AlertRegister, record: AlertRecord) -> None:
    """Answers that an alert is none of those that it may be."""
    if _require_open(record).may_be:
        record.ruled_out, record.may_be = record.may_be, ()
        register.note(EventKind.SOMEONE_ELSE, record)


def undo(register: AlertRegister, record: AlertRecord) -> None:
    """Takes back the last answer about an alert or a possible contact, whichever it was."""
    if not record.state.is_open:
        reopen(register, record)
    elif record.ruled_out:
        record.may_be, record.ruled_out = record.ruled_out, ()
        register.note(EventKind.UNDONE, record)


def select(register: AlertRegister, record: AlertRecord) -> None:
    """Makes it the alert that the datum and the search plan are for."""
    if not any(member.datum for member in register.group_of(_require_open(record))):
        raise InputError(f"alert {record.id} has no position to steer for")
    if record.origin is not Origin.LIVE and any(other.origin is Origin.LIVE for other in register.open):
        raise InputError(f"alert {record.id} is a test, and a real alert is open")
    register.select(record)


def dismiss_possible(register: AlertRegister, record: AlertRecord) -> None:
    """Takes a possible contact off the chart. If more evidence for it comes, it still alerts."""
    if record.state.has_sounded:
        raise InputError(f"{record.id} has become an alert; close it as a false alarm instead")
    if record.state is AlertState.POSSIBLE:
        register.set_state(record, AlertState.DISMISSED, EventKind.DISMISSED)


def raise_possible(register: AlertRegister, record: AlertRecord) -> None:
    """Makes a possible contact an alert, under the same id."""
    if not record.state.has_sounded:
        register.raise_alert(record)


def _require_open(record: AlertRecord) -> AlertRecord:
    if record.state.is_open:
        return record
    if not record.state.has_sounded:
        raise InputError(f"{record.id} is a possible contact, not an alert; raise it first")
    if record.state is AlertState.JOINED:
        raise InputError(f"alert {record.id} was joined to {record.joined_to}; use that one, or undo the joining")
    raise InputError(f"alert {record.id} is closed ({record.state.value}); reopen it first")
