import { Banners } from './banners';
import { EditorPane } from './editor/pane';
import { Header } from './header';
import { SessionPanel } from './session/panel';
import { assign, draft } from './state/draft';
import { isStale, loaded } from './state/policy';
import { TestsLabel, TestsPanel } from './tests-panel';
import { TracePanel } from './trace/panel';
import { TryPanel } from './try/panel';
import { Icon } from './ui/icon';
import { Tabs } from './ui/tabs';

const label = (verb: string, rest: string) => (
  <span>
    {verb}
    <span class="wide"> {rest}</span>
  </span>
);

const TRY = { name: 'try', label: label('Try', 'a call'), Panel: TryPanel };
const TABS = [
  TRY,
  { name: 'session', label: label('Watch', 'a session'), Panel: SessionPanel },
  { name: 'trace', label: label('Replay', 'a trace'), Panel: TracePanel },
  { name: 'tests', label: <TestsLabel />, Panel: TestsPanel },
];

export function App() {
  return (
    <>
      <Header />
      <Banners />
      <main>
        <EditorPane />
        <Workbench />
      </main>
    </>
  );
}

function Workbench() {
  const { name, Panel } = TABS.find(({ name }) => name === draft.tab.value) ?? TRY;
  const current = loaded.value;
  return (
    <section class="pane workbench" aria-labelledby="workbench-title">
      <h2 id="workbench-title" class="unseen">
        What the policy does
      </h2>
      <Tabs tabs={TABS} chosen={name} choose={(tab) => assign({ tab })} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to scroll it. */}
      <div key={name} id="panel" role="tabpanel" aria-labelledby={`tab-${name}`} tabIndex={0}>
        {current ? (
          <Panel {...current} />
        ) : (
          <p class="empty">The policy does not load yet. Its errors are listed under the editor.</p>
        )}
      </div>
      {current && isStale.value && (
        <p class="stale" data-tone="ask">
          <Icon name="warning" />
          The policy has an error. These answers are from its last version that loaded.
        </p>
      )}
    </section>
  );
}
