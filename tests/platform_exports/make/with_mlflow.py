"""MLflow traces an app, scores it, and takes people's feedback, in a store on disk."""

import os
import tempfile
from importlib.metadata import version
from pathlib import Path

from script import CASES, GIVEN_UP, OUT, word

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", DO_NOT_TRACK="true", MLFLOW_ENABLE_ASYNC_TRACE_LOGGING="false")
os.environ.update(LOGNAME="library", USER="library")
os.chdir(tempfile.mkdtemp())


def main() -> None:
    import mlflow
    from mlflow.entities import AssessmentSource, Document, Feedback
    from mlflow.genai.scorers import scorer

    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.set_experiment(experiment_id=mlflow.create_experiment("library", "library"))
    # Otherwise each trace records where this script is.
    mlflow.tracing.utils.environment.resolve_env_metadata().clear()
    by_question = {case.question: case for case in CASES}

    @mlflow.trace(span_type="RETRIEVER")
    def retrieve(question: str) -> list[Document]:
        return [Document(page_content=by_question[question].passage)]

    @mlflow.trace
    def app(question: str) -> str:
        retrieve(question)
        return by_question[question].answer

    @scorer
    def faithfulness(inputs: dict) -> Feedback:
        passes = by_question[inputs["question"]].judge
        source = AssessmentSource("LLM_JUDGE", "grader-1")
        if passes is None:
            return Feedback(error=TimeoutError("The judge timed out."), source=source)
        return Feedback(value="yes" if passes else "no", rationale="Scripted.", source=source)

    stem = f"mlflow-{version('mlflow-skinny')}"
    rows = [{"inputs": {"question": case.question}} for case in CASES]
    result = mlflow.genai.evaluate(data=rows, predict_fn=app, scorers=[faithfulness])
    result.result_df.to_csv(OUT / f"{stem}_evaluate_result_df.csv", index=False)

    dana, omar = (AssessmentSource("HUMAN", name) for name in ("dana", "omar"))
    for trace in mlflow.search_traces(return_type="list"):
        case = next(case for case in CASES if case.answer == trace.data.spans[0].outputs)
        about = {"trace_id": trace.info.trace_id}
        note = None if case.dana else "Not in the passage."
        if case.judge is True and not case.dana:
            verdict = trace.info.assessments[0].assessment_id
            mlflow.override_feedback(**about, assessment_id=verdict, value="no", rationale=note, source=dana)
        else:
            mlflow.log_feedback(**about, name="faithfulness", value=case.dana, rationale=note, source=dana)
        if case.omar is not None:
            slip = mlflow.log_feedback(**about, name="faithfulness", value=word(not case.omar), source=omar)
            mlflow.override_feedback(**about, assessment_id=slip.assessment_id, value=word(case.omar), source=omar)
        if case is CASES[GIVEN_UP]:
            slip = mlflow.log_feedback(**about, name="faithfulness", value=True, source=omar)
            mlflow.delete_assessment(**about, assessment_id=slip.assessment_id)
    traces = mlflow.search_traces()
    traces.to_csv(OUT / f"{stem}_search_traces.csv", index=False)
    traces.to_json(OUT / f"{stem}_search_traces.jsonl", orient="records", lines=True, default_handler=str)
    listed = mlflow.search_traces(return_type="list")
    (OUT / f"{stem}_trace_to_json.jsonl").write_text("".join(f"{each.to_json()}\n" for each in listed))
    for path in OUT.glob(f"{stem}_*"):
        folder = str(Path.cwd())
        path.write_text(path.read_text().replace(folder, "").replace(folder.replace("/", "\\/"), ""))


main()
