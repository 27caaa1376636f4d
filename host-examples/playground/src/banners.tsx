import { notice } from './state/notice';
import { isBehind, isShared, isUnsaved, leaveLink, openLatest } from './state/saving';
import { Prose } from './ui/prose';

export function Banners() {
  const { text, undo } = notice.value ?? {};
  const dismiss = () => {
    notice.value = undefined;
  };
  return (
    <section class="banners" aria-label="Notices" aria-live="polite">
      {isShared.value && (
        <div class="banner">
          <span>
            This page came from a link, and edits go back into it. Your own draft is untouched.
          </span>
          <button type="button" class="link" onClick={() => leaveLink('own')}>
            Back to my draft
          </button>
          <button type="button" class="link" onClick={() => leaveLink('shared')}>
            Replace my draft with it
          </button>
        </div>
      )}
      {isBehind.value && (
        <div class="banner">
          <span>Another tab has saved a different policy. Both drafts are kept.</span>
          <button type="button" class="link" onClick={openLatest}>
            Open it here
          </button>
        </div>
      )}
      {isUnsaved.value && (
        <p class="banner">This browser is not saving your edits. Download or share the policy.</p>
      )}
      {text && (
        <div class="banner">
          <span>
            <Prose text={text} />
          </span>
          {undo && (
            <button type="button" class="link" onClick={undo}>
              Undo
            </button>
          )}
          <button type="button" class="link" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </section>
  );
}
