import { Check, Circle, History, Hourglass, Pause, TriangleAlert, X } from "lucide-react";
import type { Job, Step } from "../api/types";
import { useWords } from "../i18n";
import { Spinner } from "../ui/Notice";

// Steps that can run side by side share a stage. A step not named here joins the writing stage.
const STAGE_OF: Record<string, number> = {
  extract: 0,
  chunk: 0,
  read: 1,
  classify: 1,
  labels: 1,
  index: 1,
  names: 1,
  export: 3,
  review: 3,
  publish: 3,
};
const WRITING = 2;

const ICONS = {
  pending: Circle,
  running: Spinner,
  succeeded: Check,
  restored: History,
  partial: TriangleAlert,
  failed: Pause,
  interrupted: Pause,
  skipped: Circle,
  waiting: Hourglass,
  rejected: X,
};

export function Pipeline({ job }: { job: Job }) {
  const t = useWords();
  const steps = job.steps.filter((step) => step.status !== "skipped");
  if (!steps.length) return null;
  return (
    <ol className="pipeline plain" aria-label={t.run.pipeline}>
      {[0, 1, 2, 3].map((stage) => (
        <li key={stage}>
          {steps
            .filter(({ name }) => (STAGE_OF[name] ?? WRITING) === stage)
            .map((step) => (
              <StepBox key={step.name} step={step} />
            ))}
        </li>
      ))}
    </ol>
  );
}

function StepBox({ step }: { step: Step }) {
  const t = useWords();
  const mark = step.status;
  const Icon = ICONS[mark];
  const name = t.run.steps[step.name] ?? step.name;
  const counting = step.total > 1 && ["running", "failed", "interrupted"].includes(mark);
  return (
    <div className={`step ${mark}`}>
      <Icon />
      <span>{name}</span>{" "}
      <small>
        {counting && mark === "running" ? t.run.passages(step.done, step.total) : t.run.marks[mark]}
      </small>
      {counting && <progress aria-label={name} value={step.done} max={step.total} />}
    </div>
  );
}
