/* LIFE's circuit of gates with three inputs. */
#include <stdint.h>

typedef uint32_t Word;

#include "../../LIFE/circuit.h"
#include "life_neighbourhoods.h"

TEST(it_is_conways_rule_on_all_512_neighbourhoods) {
    expect_conways_rule();
}
