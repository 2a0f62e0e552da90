/** What the server sends. `kc_play` says what each field means. Lists start with the reader. */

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
 * @typedef {object} CrossPosition
 * @property {Record<string, string[]>} piles
 * @property {string[]} hand
 * @property {string | null} drawn
 * @property {number[]} hand_sizes
 * @property {number} stock
 * @property {number} idle_turns
 */

/**
 * @typedef {object} SolitairePosition
 * @property {Record<string, string | null>} board
 * @property {Record<string, string>} marks
 * @property {string | null} shown
 * @property {number} stock
 * @property {boolean} is_removing
 * @property {number} moves
 */

/**
 * @typedef {CrossPosition | SolitairePosition} Position
 * @typedef {{move: string | null, targets: Record<string, string>, refusal: string, card: string | null, only: string | null, prefix: string}} Pick
 * @typedef {string | number | boolean} Value
 * @typedef {{text: string, player: number | null, play: Play | null, note: string}} GameEvent
 * @typedef {{title: string, text: string, result: string | null, winners: number[], number: string | null}} Ending
 * @typedef {{target: number, rows: number[][], totals: number[], winner: number | null, goes_on: boolean, standing: string, aim: string}} Match
 */

/**
 * @typedef {object} Player
 * @property {number} seat
 * @property {string} name
 * @property {"here" | "guest" | "open" | "computer"} kind
 * @property {string | null} level
 * @property {string} agent
 * @property {boolean} is_away
 * @property {boolean} has_stand_in
 * @property {string[] | null} hand
 * @property {number | null} points
 */

/**
 * @typedef {object} Snapshot
 * @property {string} id
 * @property {number} version It changes with anything.
 * @property {number} revision It changes only with the position.
 * @property {"cross" | "solitaire"} game
 * @property {string} deal
 * @property {boolean} is_host
 * @property {number | null} seat
 * @property {boolean} is_shared
 * @property {boolean} has_guests
 * @property {boolean} is_watched
 * @property {boolean} is_saved
 * @property {string | null} next
 * @property {Record<string, Value>} settings
 * @property {string | null} level
 * @property {"game" | "level" | "deals" | null} asks
 * @property {string} badge
 * @property {Player[]} players
 * @property {number | null} turn
 * @property {"you" | "person" | "computer" | "guests" | "handover" | null} awaits
 * @property {{seat: number, name: string} | null} handover
 * @property {{can_join: boolean, text: string} | null} joining
 * @property {Position} position
 * @property {Play[]} legal
 * @property {Record<string, Pick>} picks By place.
 * @property {Play | null} taught
 * @property {number | null} auto_end In seconds.
 * @property {{name: string, label: string, key: string}[]} actions
 * @property {string[][]} keys
 * @property {GameEvent[]} events The latest ones.
 * @property {string} status
 * @property {Ending | null} ending
 * @property {string} sharing
 * @property {Match | null} match
 * @property {{seat: number, name: string}[]} reviewers
 * @property {number[]} reviewable
 * @property {Record<string, {won: number, drawn: number, lost: number}>} counts
 */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {Position} position
 * @property {Play} play
 * @property {number} chance
 * @property {Play | null} better
 * @property {boolean} is_mistake
 * @property {string} text
 */

/**
 * @typedef {{revision: number, play: Play, is_expert: boolean, brief: string}} Hint
 * @typedef {{name: string, advice: string, step: number, times: number}} Lesson
 * @typedef {{game: number, seat: number, summary: string, for_match: boolean, steps: Step[], lessons: Lesson[]}} GameReview
 * @typedef {{text: string, picture: string[][], caption: string}} Rule
 * @typedef {{rules: Rule[], words: string[][], advice: string[][]}} Rulebook
 * @typedef {{value: Value, label: string, note?: string}} Option
 * @typedef {Option & {place: number, places: number, wants_forced: boolean}} Level
 * @typedef {{id: string, title: string, state: string, detail: string, is_practice: boolean, updated: number}} Listing
 */

/**
 * What the host's menus offer.
 * @typedef {object} Menus
 * @property {Option[]} games
 * @property {Option[]} given The guided deal, the deal of the day, and a deal by number.
 * @property {Option[]} deals
 * @property {Option[]} plays
 * @property {Record<string, Level[]>} levels Under each value of `plays`.
 * @property {Option[]} switches
 * @property {Record<string, Record<string, Option[]>>} house_rules
 * @property {boolean} is_lan
 */

/**
 * Any request's answer. Each has only some of these.
 * @typedef {object} Answer
 * @property {Snapshot} [snapshot]
 * @property {string[]} [notices]
 * @property {string} [error]
 * @property {string} [code]
 * @property {boolean} [is_stale]
 * @property {boolean} [is_repeat] Whether the page had to ask more than once.
 * @property {Rulebook} [rulebook]
 * @property {Hint} [hint]
 * @property {GameReview} [review]
 * @property {Listing[]} [tables]
 * @property {number} [total]
 * @property {string} [fragment]
 * @property {string[]} [links]
 * @property {string[] | null} [qr]
 * @property {string} [note]
 */

export {};
