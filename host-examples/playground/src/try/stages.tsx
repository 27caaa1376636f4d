import type { StageReport } from 'toolgate/slim';
import { Badge } from '../ui/badge';
import { Prose } from '../ui/prose';
import type { Attempt } from './attempt';

const NAMES: Record<StageReport['stage'], string> = {
  safeguards: 'Safeguards',
  explanation: 'Explanation',
  arguments: 'Arguments',
  rules: 'Rules',
  limits: 'Limits',
  protected: 'Protected',
  guards: 'Guards',
  approval: 'Approval',
};

export function Stages({ stages, decision }: Attempt) {
  const deciding = stages.find(({ code }) => code === decision.code);
  const overruled = stages.filter((stage) => stage !== deciding && stage.decision !== 'allow');
  return (
    <section class="stack tight" aria-label="Stages">
      <h3>
        What each stage says <span class="muted">· the strictest stands</span>
      </h3>
      <ol class="stages">
        {stages.map((report) => (
          <li
            key={report.stage}
            data-stage={report.stage}
            data-tone={report.decision}
            class={report.code ? undefined : 'idle'}
            aria-current={report === deciding}
          >
            {NAMES[report.stage]}
            <Badge verdict={report.decision} />
          </li>
        ))}
      </ol>
      {overruled.map(({ stage, decision, reason }) => (
        <p key={stage} class="muted">
          <b>
            {NAMES[stage]} would {decision} too.
          </b>{' '}
          <Prose text={reason ?? ''} />
        </p>
      ))}
    </section>
  );
}
