/* What the C worker and the glue give each other. It includes nothing, so no name can clash with the user's. */

/* The glue's part. */
void mumt_start(void);
void mumt_call(int id);

/* Set when an argument has been changed by its conversion. */
extern int mumt_unfit;

void *mumt_symbol(const char *library, const char *name);
void *mumt_allocate(unsigned long size);
/* The tag is `d`, `q` or `u`. No one type holds all three exactly on every machine. */
struct mumt_number {
    char tag;
    union { double real; long long whole; unsigned long long natural; } as;
};

struct mumt_number mumt_take_number(void);
/* Room for a list, whose numbers come next; or text, already filled in and ended by a zero. */
void *mumt_take_sequence(unsigned long item_size, unsigned *count, int *is_filled);

void mumt_put_double(double x);
void mumt_put_signed(long long n);
void mumt_put_unsigned(unsigned long long n);
void mumt_put_bool(_Bool flag);
void mumt_put_none(void);
void mumt_put_list(unsigned count);
void mumt_put_bytes(char tag, const void *bytes, unsigned size);
void mumt_put_text(const char *text);
void mumt_put_unfit(void);

#define MUMT_ASSIGN(place, given)                                                                   \
    do {                                                                                            \
        (place) = (given);                                                                          \
        mumt_unfit |= _Generic((place), float: 0, double: 0, long double: 0,                        \
                               default: (place) != (given) || ((place) > 0) != ((given) > 0));      \
    } while (0)

#define MUMT_TAKE(place)                                                                            \
    do {                                                                                            \
        struct mumt_number mumt_given = mumt_take_number();                                         \
        if (mumt_given.tag == 'd') MUMT_ASSIGN(place, mumt_given.as.real);                          \
        else if (mumt_given.tag == 'q') MUMT_ASSIGN(place, mumt_given.as.whole);                    \
        else MUMT_ASSIGN(place, mumt_given.as.natural);                                             \
    } while (0)

#define MUMT_PUT(x)                                                                                 \
    _Generic((x), float: mumt_put_double, double: mumt_put_double, long double: mumt_put_double,    \
             _Bool: mumt_put_bool, char *: mumt_put_text, const char *: mumt_put_text,              \
             unsigned long: mumt_put_unsigned, unsigned long long: mumt_put_unsigned,               \
             default: mumt_put_signed)(x)
