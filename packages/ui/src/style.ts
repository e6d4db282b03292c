import { Chalk } from 'chalk';

type Paint = (text: string) => string;

// Red, green and magenta are the theme's own. Many themes' yellow and cyan fade on white, so those two roles take
// middle tones from the 256-colour table, which read on any background.
const chalk = new Chalk({ level: 2 });
const colour = (paint: Paint): Paint => (process.env.NO_COLOR ? (text) => text : paint);

/** Text styles by role. Under `NO_COLOR` the colours go and the rest stays. */
export const style = {
  accent: colour(chalk.ansi256(32)),
  good: colour(chalk.green),
  bad: colour(chalk.red),
  warning: colour(chalk.ansi256(166)),
  special: colour(chalk.magenta),
  muted: chalk.dim as Paint,
  strong: chalk.bold as Paint,
  italic: chalk.italic as Paint,
  underlined: chalk.underline as Paint,
  struck: chalk.strikethrough as Paint,
  marked: chalk.inverse as Paint,
};
