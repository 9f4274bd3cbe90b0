"""Common given names, folded. They decide only where a key or a phrase leaves doubt."""

GIVEN_NAMES = frozenset(
    """aaliyah aarav aaron abdul abdullah abigail abimbola ada adam adebayo adel aditi aditya adrian
    adriana agnes agnieszka ahmad ahmed aidan aiden aiko aisha ajay akash akira alan albert alberto
    alejandra alejandro aleksander alessandro alessia alex alexander alexandra alexandre alexei
    alexis alfonso ali alice alicia alina alison allison alvaro alyssa amal amanda amara amber
    amelia amelie amina amir amira amit amy ana ananya anastasia anders andre andrea andreas andrei
    andres andrew andrzej andy angela angelica anika anil anita anjali ann anna anne annie anthony
    antoine anton antonio anya aria arjun arthur arturo aryan asha ashley astrid aubrey audrey ava
    avery ayesha ayse barbara barry beatrice beatriz becky bella ben benjamin bernard beth bethany
    betty beverly bianca bilal bill billy bjorn blake bob bobby bogdan bonnie boris brad bradley
    brandon brenda brendan brett brian bridget brittany brooke bruce bruno bryan caleb cameron
    camila camille carl carla carlo carlos carmen carol caroline carolyn casey catalina catherine
    cecilia cesar chad charles charlie charlotte chen cheryl chiara chidi chinedu chloe chris
    christian christina christine christoph christopher cindy claire clara claudia cody colin connor
    craig cristina cynthia daisuke dale dan dana daniel daniela danielle danny daria darren dave
    david dawn dean debbie deborah debra deepa deepak denis denise dennis derek diana diane diego
    dieter dimitri divya dmitri dmitry dominic donald donna doris dorothy doug douglas dylan eduardo
    edward ekaterina elaine eleanor elena eli elias elif elijah elisa elise elizabeth ella ellen
    ellie emeka emil emilia emilio emily emma emmanuel emre enrique eric erica erik erika erin
    esther ethan eugene eva evan evelyn ewa fabio faisal farah fatima fatma federico felipe felix
    fernanda fernando filip finn fiona florence florian frances francesca francesco francis
    francisco francois frank fred frederick freya gabriel gabriela gary gemma george gerald giovanni
    giulia giuseppe gloria gonzalo gordon grace graham greg gregory greta guillaume guillermo
    gustavo hamza hana hannah hans harold harper harry haruka haruto hassan heather hector heidi
    helen helena helga henri henrik henry hiroshi holly howard hugo hussein ian ibrahim ignacio igor
    imani imran ines ingrid irene irina iris isaac isabel isabella isabelle isla ismail ivan jack
    jackie jacob jacqueline jacques jaime jake jakub jamal james jamie jan jane janet janice jared
    jasmine jason javier jay jayden jean jeff jeffrey jenna jennifer jenny jens jeremy jerry jesse
    jessica jesus jian jill jim jimmy jin jing jiwoo joan joanna joanne joao joaquin joe joel johan
    johann johanna john johnny jon jonas jonathan jordan jorge jose josef joseph josephine josh
    joshua joy joyce juan judith judy julia julian juliana julie julien julio jun jurgen justin kai
    kamal karen karim karin karl katarzyna kate katherine kathleen kathryn kathy katie katja katrin
    kavya kayla keiko keith kelly ken kenji kenneth kevin khadija khalid kim kimberly kiran klaus
    kofi kristen kristin krzysztof kwame kyle lakshmi larry lars laura lauren laurent lawrence layla
    lea leah lee lei leila lena leo leon leonard leonardo leslie levi li liam lillian lily lin linda
    lindsay ling linh lisa liz logan lorena lorenzo lori louis louise luca lucas lucia lucy luis
    luisa luiz lukas luke lydia lynn madison magdalena mahmoud malik mamadou manoj manon manuel marc
    marcel marcelo marcin marco marcos marcus marek margaret maria mariam mariana marie marilyn
    marina mario marion mark markus marta martha martin martina mary maryam mason mateo mathieu
    matilda matt matteo matthew matthias maureen max maxime maya meera megan mehmet mei melanie
    melissa mia michael michal michel michele michelle miguel mikael mike mikhail mila milan min
    ming minh minjun miriam mohamed mohammad mohammed molly monica monika morgan muhammad mustafa
    nadia nancy naomi nasser natalia natalie natasha nathalie nathan neha neil ngozi nicholas nick
    nicola nicolas nicole nikhil nikita nikolai nils nina noah noor nora nour oksana oleg olga
    oliver olivia olivier omar oscar owen pablo pam pamela paola paolo pascal patrice patricia
    patrick paul paula paulo pavel pawel pedro penelope pete peter petra phil philip philippe
    phillip phoebe pierre pieter pilar piotr pooja pradeep prakash priya priyanka rachel rafael
    rahul raj rajesh ralph ramon randy rania raquel rashid raul ravi ray raymond rebecca renata rene
    reza ricardo richard rick riley rita rob robert roberta roberto robin rodrigo roger rohan rohit
    ron ronald rosa rose ross roy ruben ruby russell ruth ryan sabine sabrina sakura sally salma sam
    samantha sameer samir samira samuel sana sandeep sandra sanjay santiago sara sarah sasha satoshi
    scott sean sebastian sergei sergey sergio shannon sharon shawn sheila shirley shreya silvia
    simon simone siobhan sneha sofia sonia sophia sophie stacy stanley stefan stefano stella
    stephanie stephen steve steven stuart sunil sunita suresh susan susana suzanne sven svetlana
    sylvia takashi takeshi tamara tanya tara tariq tatiana taylor ted teresa terry thabo theo
    theodore theresa thiago thomas tiago tiffany tim timothy tina tobias todd tom tomas tomasz tommy
    tony tracy travis trevor tyler ursula usman valentina valeria valerie vanessa vera veronica
    victor victoria vijay vikram viktor vincent virginia vivian vladimir walter wanda wayne wei
    wendy will william wolfgang xavier xiao xin yan yang yasmin ying yolanda yosef youssef yuki yuna
    yuri yusuf yvonne zachary zahra zainab zara zoe zoltan""".split()
)
