// `isSlipFor` in types. It must find no slip where that finds none, or a working program would not compile.

/** Those `Tools` for which `Written` is a slip. */
export type Meant<Written extends string, Tools> = Tools extends string
  ? string extends Written | Tools
    ? never
    : true extends IsSlip<Letters<Written>, Letters<Tools>>
      ? Tools
      : never
  : never;

type Letters<Name extends string> = Without<Without<Lowercase<Name>, '_'>, '-'>;

type Without<Text, Mark extends string> = Text extends `${infer Before}${Mark}${infer After}`
  ? `${Before}${Without<After, Mark>}`
  : Text;

type IsSlip<Typed, Right extends string> = Typed extends Right | `${string}/${Right}`
  ? true
  : Tail<Tail<Tail<Right>>> extends ''
    ? false
    : IsOneOff<Typed, Right>;

/** Skips the start that both share. What is left has a letter added, dropped, swapped or replaced. */
type IsOneOff<Typed, Right, IsFirst = true> =
  Head<Typed> extends Head<Right>
    ? Typed extends ''
      ? false
      : IsOneOff<Tail<Typed>, Tail<Right>, false>
    : `${Head<Typed>}${Head<Right>}` extends `${string}${Digit}${string}`
      ? false
      : Typed extends
            | `${Head<Typed>}${Right & string}`
            | Tail<Right>
            | `${Head<Tail<Right>>}${Head<Right>}${Tail<Tail<Right>>}`
            | (IsFirst extends true ? never : `${Head<Typed>}${Tail<Right>}`)
        ? true
        : false;

type Head<Text> = Text extends `${infer First}${string}` ? First : '';
type Tail<Text> = Text extends `${infer _}${infer Rest}` ? Rest : '';
type Digit = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;
