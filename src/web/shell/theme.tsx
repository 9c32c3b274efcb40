import { Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../components/icon-button.tsx";

const STORED = "spanwheel.theme";
const ICONS = { system: Monitor, light: Sun, dark: Moon };
type Theme = keyof typeof ICONS;
const THEMES = Object.keys(ICONS) as Theme[];

export const storedTheme = (): Theme => THEMES.find((theme) => theme === localStorage.getItem(STORED)) ?? "system";

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
}

export function ThemeSwitch(): ReactNode {
  const [current, setCurrent] = useState(storedTheme);
  function choose(theme: Theme): void {
    localStorage.setItem(STORED, theme);
    applyTheme(theme);
    setCurrent(theme);
  }
  return (
    <div className="segments">
      {THEMES.map((theme) => {
        const Icon = ICONS[theme];
        return (
          <IconButton
            key={theme}
            label={`Use the ${theme} theme`}
            aria-pressed={theme === current}
            onClick={() => choose(theme)}
          >
            <Icon />
          </IconButton>
        );
      })}
    </div>
  );
}
