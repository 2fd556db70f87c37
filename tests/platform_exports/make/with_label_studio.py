"""Label Studio's own server code, called in this process through Django's test client."""

import json
import os
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec

from script import CASES, GIVEN_UP, OUT, word

os.environ.update(
    LABEL_STUDIO_BASE_DATA_DIR=tempfile.mkdtemp(),
    DJANGO_SETTINGS_MODULE="core.settings.label_studio",
    **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
    **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
)
sys.path.insert(1, find_spec("label_studio").submodule_search_locations[0])

FORM = """<View><Text name="q" value="$question"/><Text name="c" value="$context"/><Text name="a" value="$answer"/>
<Choices name="faithfulness" toName="a"><Choice value="pass"/><Choice value="fail"/></Choices>
<TextArea name="why" toName="a"/></View>"""


def result(passes: bool, note: str = "") -> list[dict]:
    choice = {"from_name": "faithfulness", "to_name": "a", "type": "choices", "value": {"choices": [word(passes)]}}
    return [choice, *[{"from_name": "why", "to_name": "a", "type": "textarea", "value": {"text": [note]}}] * bool(note)]


def main() -> None:
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from organizations.models import Organization
    from rest_framework.test import APIClient
    from users.models import User

    people = [User.objects.create(email=f"{name}@example.com", username=name) for name in ("dana", "omar")]
    team = Organization.create_organization(created_by=people[0], title="Library")
    team.add_user(people[1])
    dana, omar = APIClient(), APIClient()
    for client, person in zip((dana, omar), people, strict=True):
        person.active_organization = team
        person.save()
        client.force_authenticate(person)

    def post(client: APIClient, path: str, **body: object) -> dict:
        reply = client.post(f"/api/{path}", body, format="json")
        assert reply.status_code < 300, reply.content
        return reply.json()

    project = post(dana, "projects/", title="Answers", label_config=FORM, maximum_annotations=2)["id"]
    for number, case in enumerate(CASES):
        data = {"question": case.question, "context": case.passage, "answer": case.answer}
        task = post(dana, "tasks/", project=project, data=data)["id"]
        if case.judge is not None:
            post(dana, "predictions/", task=task, model_version="grader-1", score=0.9, result=result(case.judge))
        labels = f"tasks/{task}/annotations/"
        post(dana, labels, result=result(case.dana, "" if case.dana else "Not in the passage."), lead_time=7.5)
        if case.omar is not None or number == GIVEN_UP:
            post(omar, labels, result=result(case.omar is not False), was_cancelled=number == GIVEN_UP)

    stem = OUT / f"label-studio-{version('label-studio')}"
    for kind, name in (("JSON", "export.json"), ("CSV", "export.csv"), ("JSON_MIN", "export-min.json")):
        reply = dana.get(f"/api/projects/{project}/export", {"exportType": kind})
        stem.with_name(f"{stem.name}_{name}").write_bytes(reply.getvalue())
    snapshot = post(dana, f"projects/{project}/exports/", serialization_options={"predictions": {"only_id": False}})
    reply = dana.get(f"/api/projects/{project}/exports/{snapshot['id']}/download")
    stem.with_name(f"{stem.name}_snapshot.json").write_text(json.dumps(json.loads(reply.getvalue())))


main()
