/** The size of an input or the run count of a property: `thorough` if PHILO_THOROUGH is set, and otherwise `normal`. */
export const selectSize = (normal, thorough) => (process.env.PHILO_THOROUGH ? thorough : normal);
