/* The population and checksum of each class. */
#include "verify.h"

static const struct {
    char class_name;
    Census census;
} references[] = {
    {'S', {4598, UINT64_C(0x0996136ee1d8fc61), 0}},      {'W', {160929, UINT64_C(0xb471d523b190c124), 0}},
    {'A', {11524943, UINT64_C(0x22c514d156fbd853), 0}},  {'B', {46253124, UINT64_C(0x9a944912ea98a2af), 0}},
    {'C', {184827449, UINT64_C(0x6e909e10189c9f04), 0}}, {'D', {2957252229, UINT64_C(0x768873dc956e3100), 0}},
};

const Census *life_reference(char class_name) {
    for (int i = 0; i < COUNT_OF(references); i++)
        if (references[i].class_name == class_name)
            return &references[i].census;
    return NULL;
}
