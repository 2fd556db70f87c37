"""Does in a review session what the form does."""

from uuid import uuid4

from calibration.labelling.messages import Submission, Wanted
from tests.helpers import number_of, verdict

FAITHFULNESS = "faithfulness"


def queue_up(project, jsonl, count=10, *, overlap=0, languages=("he",)):
    """Queues `count` items in each language. The judge passes those with an odd number."""
    rows = [verdict(n, n % 2, tag, reason="because") for tag in languages for n in range(count)]
    project.import_(jsonl(rows), model="m")
    project.sample(1, overlap=overlap)
    return project


def lease(session, criterion=FAITHFULNESS, **options):
    return session.lease(Wanted(criterion=criterion, **options))


def held(session, criterion=FAITHFULNESS, **options):
    return [task.item for task in lease(session, criterion, **options).tasks]


def disputes(session, criterion=FAITHFULNESS, **options):
    return session.lease_disputes(Wanted(criterion=criterion, **options))


def save(session, item, value, event=None, criterion=FAITHFULNESS, **more):
    """Gives the label's event."""
    about = {"criterion": criterion, "version": "original", "item": item.id, "swapped": item.swapped}
    submission = Submission(event=event or uuid4().hex, value=value, **about | more)
    session.save(submission)
    return submission.event


def work_through(session, value_of, criterion=FAITHFULNESS, **more):
    """Labels all that is open to this reviewer, and gives those items."""
    done = []
    while items := held(session, criterion):
        for item in items:
            save(session, item, value_of(item), criterion=criterion, **more)
        done += items
    return done


def number(item):
    return number_of({"question": item.question})


def as_judged(item):
    return "supported" if number(item) % 2 else "unsupported"


def against_judge(item):
    return "unsupported" if number(item) % 2 else "supported"
