import { notice } from './state/notice';
import { isShared, leaveLink } from './state/saving';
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
          <span>This policy came from a link. Your own draft is untouched.</span>
          <button type="button" class="link" onClick={() => leaveLink('own')}>
            Back to my draft
          </button>
          <button type="button" class="link" onClick={() => leaveLink('shared')}>
            Replace my draft with it
          </button>
        </div>
      )}
      {text && (
        <div class="banner">
          <span>
            <Prose text={text} />
          </span>
          {undo && (
            <button
              type="button"
              class="link"
              onClick={() => {
                undo();
                dismiss();
              }}
            >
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
