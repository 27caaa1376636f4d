import { testReports } from './state/policy';
import { count, visible } from './text';
import { Icon } from './ui/icon';
import { Prose } from './ui/prose';
import { Where } from './ui/where';

const failures = () => testReports.value.filter(({ failure }) => failure).length;

export function TestsLabel() {
  const [all, failed] = [testReports.value.length, failures()];
  return (
    <>
      Tests
      {all > 0 && (
        <span class="tally" data-tone={failed ? 'deny' : 'allow'}>
          <Icon name={failed ? 'deny' : 'allow'} />
          {all - failed}/{all}
        </span>
      )}
    </>
  );
}

export function TestsPanel() {
  const [reports, failed] = [testReports.value, failures()];
  return (
    <div class="stack">
      <div class="stack tight">
        <h3 class="lead" aria-live="polite">
          {reports.length
            ? `${reports.length - failed} of ${count(reports.length, 'test')} passed`
            : 'This policy has no tests yet'}
        </h3>
        <p class="muted">
          What stands under <code>tests</code> runs on every edit, and <code>toolgate test</code>{' '}
          runs it in CI. To add one, try a call and choose “Add as a test”.
        </p>
      </div>
      {reports.length > 0 && (
        <ul class="card list tests" aria-label="Tests">
          {reports.map(({ name, location, failure }, index) => (
            <li key={index} data-passed={String(!failure)}>
              <span class="badge" data-tone={failure ? 'deny' : 'allow'}>
                <Icon name={failure ? 'deny' : 'allow'} />
                {failure ? 'fail' : 'pass'}
              </span>
              <div class="grow">
                <span class="mono">{visible(name)}</span>
                {failure && (
                  <p class="muted">
                    <Prose text={failure} />
                  </p>
                )}
              </div>
              <Where location={location} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
