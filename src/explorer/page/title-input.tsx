import type { JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import type { MessageButton, OnSelect } from './search.js';
import type { Session } from './session.js';

/** A split report loads a data file for each completion, so it waits for a pause in the typing. */
const DEBOUNCE_MS = 200;

interface TitleInputProps {
  session: Session;
  label: string;
  submitLabel: string;
  onSelect: OnSelect;
}

/**
 * A text input that completes titles. It has no datalist, which would hide titles that differ from the text in an accent
 * or a typo, and no form, which a sandboxed frame would not submit.
 */
export function TitleInput({ session, label, submitLabel, onSelect }: TitleInputProps): JSX.Element {
  const { backend, search } = session;
  const id = useId();
  const [text, setText] = useState('');
  const [isOpen, setOpen] = useState(false);
  const [suggestions, setSuggestions] = useState({ input: '', titles: [] as string[] });
  const [activeIndex, setActiveIndex] = useState(-1);
  const input = text.trim();
  // The last suggestions stay visible until new ones arrive, but the keyboard never selects one of them.
  const isCurrent = suggestions.input === input;
  // If this fails, the failure is reported when the title is entered.
  const suggest = (): Promise<string[]> => backend.suggestTitles(input).catch(() => []);

  useEffect(() => {
    if (!isOpen || input === '') return;
    let isCancelled = false;
    const timer = setTimeout(async () => {
      const titles = await suggest();
      if (!isCancelled) setSuggestions({ input, titles });
    }, DEBOUNCE_MS);
    return () => {
      isCancelled = true;
      clearTimeout(timer);
    };
  }, [input, isOpen]);

  const close = (): void => {
    setOpen(false);
    setActiveIndex(-1);
    setSuggestions({ input: '', titles: [] });
  };
  const select = (title: string): void => {
    // The reader may have typed on while the wiki was read.
    setText((current) => (current === text ? '' : current));
    onSelect(title);
  };
  const options: MessageButton[] = suggestions.titles.map((title) => ({
    label: title,
    onClick: () => search.find(title, select),
  }));
  if (backend.wiki?.direct && suggestions.input !== '')
    options.push(search.createSearchButton(backend.wiki.direct, input, select));
  const isExpanded = isOpen && input !== '' && options.length > 0;
  const selectedIndex = isCurrent ? Math.min(activeIndex, options.length - 1) : -1;

  const submit = async (): Promise<void> => {
    close();
    if (selectedIndex >= 0) return options[selectedIndex].onClick();
    const titles = activeIndex >= 0 && !isCurrent ? await suggest() : [];
    if (input !== '') search.find(titles[activeIndex] ?? titles.at(-1) ?? input, select);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === 'Escape') close();
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (step === 0) return void submit();
    setOpen(true);
    setActiveIndex(Math.max(-1, (isCurrent ? selectedIndex : activeIndex) + step));
  };
  return (
    <div class="title-input">
      <input
        type="text"
        role="combobox"
        value={text}
        placeholder={label}
        aria-label={label}
        aria-controls={id}
        aria-expanded={isExpanded}
        aria-activedescendant={selectedIndex < 0 ? undefined : `${id}-${selectedIndex}`}
        dir="auto"
        autocomplete="off"
        enterkeyhint="search"
        onInput={({ currentTarget }) => {
          setText(currentTarget.value);
          setOpen(true);
          setActiveIndex(-1);
        }}
        onKeyDown={onKeyDown}
        onBlur={close}
      />
      <button type="button" onClick={submit}>
        {submitLabel}
      </button>
      <div id={id} role="listbox" hidden={!isExpanded} onMouseDown={(event) => event.preventDefault()}>
        {options.map((option, index) => (
          <button
            type="button"
            role="option"
            id={`${id}-${index}`}
            tabindex={-1}
            aria-selected={index === selectedIndex}
            onClick={() => {
              close();
              option.onClick();
            }}
          >
            <bdi>{option.label}</bdi>
          </button>
        ))}
      </div>
    </div>
  );
}
