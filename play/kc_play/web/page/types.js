/** What the server sends. `kc_play` says what each field means. Lists go by player; 0 is you. */

/**
 * @typedef {object} Play
 * @property {string} text
 * @property {"card" | "pile" | "end" | "place" | "remove"} kind
 * @property {string[]} cards
 * @property {string | null} source
 * @property {string | null} target
 * @property {string[]} slots
 */

/**
 * @typedef {object} CrossTable
 * @property {Record<string, string[]>} piles
 * @property {string[]} hand
 * @property {string | null} drawn
 * @property {number[]} hand_sizes
 * @property {number} stock
 * @property {number} idle_turns
 */

/**
 * @typedef {object} SolitaireTable
 * @property {Record<string, string | null>} board
 * @property {Record<string, string>} marks
 * @property {string | null} shown
 * @property {number} stock
 * @property {boolean} is_removing
 * @property {number} moves
 */

/**
 * @typedef {CrossTable | SolitaireTable} Table
 * @typedef {{move: string | null, targets: Record<string, string>, refusal: string}} Pick
 * @typedef {string | number | boolean} Value
 * @typedef {{name: string, agent: string, hand: string[] | null, points: number | null}} Player
 * @typedef {{text: string, player: number | null, play: Play | null, note: string}} GameEvent
 * @typedef {{title: string, text: string, result: string, winners: number[], seed: number | null}} Ending
 * @typedef {{target: number, rows: number[][], totals: number[], winner: number | null, goes_on: boolean, standing: string, aim: string}} Match
 */

/**
 * @typedef {object} Snapshot
 * @property {number} revision
 * @property {"cross" | "solitaire"} game
 * @property {string} deal
 * @property {Record<string, Value>} settings
 * @property {string} level
 * @property {boolean} asks_level
 * @property {Player[]} players
 * @property {number | null} turn
 * @property {"person" | "computer" | null} awaits
 * @property {Table} table
 * @property {Play[]} legal
 * @property {Record<string, Pick>} picks By place.
 * @property {GameEvent[]} events The latest ones.
 * @property {string} status
 * @property {Ending | null} ending
 * @property {Match | null} match
 * @property {Record<string, {won: number, drawn: number, lost: number}>} counts
 * @property {boolean} can_undo
 * @property {boolean} can_review
 * @property {string | null} leaving
 * @property {string[]} rules
 * @property {string[]} notices
 */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {Table} table
 * @property {Play} play
 * @property {number} chance
 * @property {Play | null} better
 * @property {boolean} is_mistake
 * @property {string} text
 */

/**
 * @typedef {{revision: number, play: Play, is_expert: boolean, brief: string}} Hint
 * @typedef {{revision: number, summary: string, for_match: boolean, steps: Step[]}} GameReview
 * @typedef {{value: Value, label: string, note?: string}} Option
 * @typedef {{levels: Option[], house_rules: Record<string, Record<string, Option[]>>}} Choices
 */

export {};
